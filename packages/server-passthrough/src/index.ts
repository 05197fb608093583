export { type PassthroughTool, parseTools } from "./definition.js";
export { createPassthroughServer, type PassthroughOptions } from "./server.js";
