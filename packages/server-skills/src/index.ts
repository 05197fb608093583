export * from "./reexports.js";
export { parseRoot, type RootInput } from "./roots.js";
export { createSkillsServer, type SkillsOptions } from "./server.js";
