// What this package's API takes, gives and throws, for a host that has installed no other.
export type {
  ConfigOptions,
  FilledServer,
  HostSource,
  JsonDocument,
  ResolvedServer,
  Scope,
  ServerConfig,
  ServerEntry,
  ValidEntry,
} from "@mcpyard/config";
export type { LogSettings, Policy } from "@mcpyard/config/settings";
export {
  type App,
  type Env,
  type ErrorCode,
  type Host,
  type HostOptions,
  type Logger,
  type Remedy,
  YardError,
  type YardErrorOptions,
} from "@mcpyard/core";
export type { Drift, PolicyOptions, PolicyReading, PolicyScope, RuledTool, Ruling } from "@mcpyard/policy";
export type { Allowances } from "@mcpyard/sandbox";
export type { ApprovedServer, ServerList } from "@mcpyard/trust";
export type {
  CallToolResult,
  ClientCapabilities,
  CompleteRequest,
  CompleteResult,
  ElicitResult,
  GetPromptResult,
  Implementation,
  Notification,
  Progress,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
  ServerCapabilities,
  Tool,
} from "@modelcontextprotocol/client";
