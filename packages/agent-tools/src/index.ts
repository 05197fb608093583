export type { Ask, PermissionRequest } from "@mcpyard/client";
export { type AgentToolOptions, createAgentTools } from "./agent-tools.js";
export {
  authorize,
  PERMISSION_MODES,
  type PermissionMode,
  type PermissionOptions,
} from "./permission.js";
export * from "./reexports.js";
export type { AgentTool, ToolResult } from "./tool.js";
