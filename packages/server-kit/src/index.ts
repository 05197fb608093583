export { MAX_BATCH } from "./batches.js";
export {
  ANY_FIELDS,
  type Call,
  canElicit,
  type ElicitParams,
  type Era,
  type InputRequest,
  type Link,
} from "./call.js";
export type { ServedClient } from "./connection.js";
export type { Handler, PromptSource, ResourceSource, ServerSpec, ToolSource } from "./definition.js";
export { MODERN_REVISION } from "./instance.js";
export * from "./reexports.js";
export { type Greeting, type Relay, undisguised } from "./relay.js";
export { type Dispatch, directDispatch } from "./sdk-internals.js";
export { serialize } from "./serialize.js";
export { createServer, type Hosting, type YardServer } from "./server.js";
export { GRACE_MS, MAX_REQUEST_BYTES, type StdioOptions, serveStdio } from "./stdio.js";
export {
  defineTool,
  errorResult,
  structuredResult,
  type ToolDefinition,
  type ToolOptions,
} from "./tool.js";
export { toolSource } from "./tool-source.js";
