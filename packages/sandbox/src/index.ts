export type { Command } from "@mcpyard/programs";
export { type Allowances, allowsHost, commonAllowances, spellHost } from "./allowances.js";
export { assertCanConfine } from "./bubblewrap.js";
export { type ConfinedCommand, type ConfineOptions, confine } from "./confine.js";
export type { Frozen } from "./frozen.js";
export * from "./reexports.js";
export { unseenPaths } from "./unseen.js";
