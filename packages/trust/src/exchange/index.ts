export { type ExportedServer, type ExportOptions, exportText, exportToFiles } from "./export.js";
export { type ImportedServer, type ImportOptions, type ImportResult, importServers } from "./import.js";
export type { Outcome } from "./outcome.js";
