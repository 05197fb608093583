export { type Allowances, allowsHost, commonAllowances, spellHost } from "./allowances.js";
export { assertCanConfine } from "./bubblewrap.js";
export { type ConfinedCommand, type ConfineOptions, confine } from "./confine.js";
export type { Command } from "./program.js";
