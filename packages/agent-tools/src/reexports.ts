// What this package's API takes, gives and throws, for a host that has installed no other.
export type {
  CallOptions,
  CallToolResult,
  Connection,
  GetPromptResult,
  ListKind,
  ListOptions,
  LogMessage,
  Notification,
  Oversight,
  Step,
  Tool,
  ToolNote,
  Yard,
  YardOptions,
  YardPrompt,
  YardResource,
  YardResourceTemplate,
  YardTool,
} from "@mcpyard/client";
export type { ServerEntry } from "@mcpyard/config";
export { type App, type ErrorCode, type Host, type Remedy, YardError } from "@mcpyard/core";
export type { ServerList } from "@mcpyard/trust";
