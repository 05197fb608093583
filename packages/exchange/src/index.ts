export { type ExportOptions, exportText, exportToFiles } from "./export.js";
export { type ImportedServer, type ImportOptions, type ImportResult, importServers } from "./import.js";
export { type FilePlan, type MigrateOptions, type PlannedServer, planMigration } from "./migrate/plan.js";
export { type RestoredServer, type UndoOptions, undoMigration } from "./migrate/undo.js";
export { updateBridges } from "./migrate/update.js";
export type { ExportedServer, Outcome } from "./outcome.js";
export { ownProgram } from "./program.js";
export * from "./reexports.js";
export { copyFromClaude, type SyncResult } from "./sync.js";
