export { type AgentToolOptions, createAgentTools } from "./agent-tools.js";
export {
  type Ask,
  authorize,
  PERMISSION_MODES,
  type PermissionMode,
  type PermissionOptions,
  type PermissionRequest,
} from "./permission.js";
export type { AgentTool, ToolContext, ToolResult } from "./tool.js";
