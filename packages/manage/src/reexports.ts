// What this package's API takes, gives and throws, for a host that has installed no other.
export type {
  ConfigOptions,
  HostSource,
  JsonDocument,
  JsonPath,
  Problem,
  Scope,
  ServerDefinition,
  ServerEntry,
  StoredSecret,
  ValidEntry,
  WritableScope,
} from "@mcpyard/config";
export type { McpSettings, Profile } from "@mcpyard/config/settings";
export {
  type App,
  type Env,
  type ErrorCode,
  type Host,
  type HostOptions,
  type Logger,
  type Remedy,
  type StateFile,
  YardError,
} from "@mcpyard/core";
export type { ServerList, ServerStatus } from "@mcpyard/trust";
