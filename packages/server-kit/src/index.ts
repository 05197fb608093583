export type { Call, Era, Link, Question } from "./call.js";
export type { Connection } from "./connection.js";
export type { Handler, PromptSource, ResourceSource, ServerDefinition, ToolSource } from "./definition.js";
export { MODERN_REVISION } from "./instance.js";
export { createServer, type Hosting, type YardServer } from "./server.js";
export { GRACE_MS, MAX_REQUEST_BYTES, type StdioOptions, serveStdio } from "./stdio.js";
export {
  defineTool,
  errorResult,
  structuredResult,
  type ToolDefinition,
  type ToolOptions,
  toolSource,
} from "./tools.js";
