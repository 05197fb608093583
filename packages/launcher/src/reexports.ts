// What this package's API takes, gives and throws, for a host that has installed no other.
export type { HostSource, JsonDocument, Scope } from "@mcpyard/config";
export type { ClientName } from "@mcpyard/config/clients";
export type { McpSettings, Profile, UserSettings } from "@mcpyard/config/settings";
export {
  type App,
  type Env,
  type ErrorCode,
  type HostOptions,
  type Logger,
  type Remedy,
  YardError,
} from "@mcpyard/core";
export type { Redactor } from "@mcpyard/core/secrets";
export type { ServerDescription } from "@mcpyard/server-kit/description";
