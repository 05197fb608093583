export type { PassthroughTool } from "./definition.js";
export { parseTools } from "./parse.js";
export * from "./reexports.js";
export { createPassthroughServer, type PassthroughOptions } from "./server.js";
