// What this package's API takes, gives and throws, for a host that has installed no other.
export type {
  Ask,
  ConnectionState,
  Elicit,
  Fetch,
  Implementation,
  OnInstall,
  RelayedClient,
  Step,
} from "@mcpyard/client";
export type { HostSource, JsonDocument, Problem, Scope, Transport } from "@mcpyard/config";
export type { ClientName } from "@mcpyard/config/clients";
export type { LogSettings, Policy } from "@mcpyard/config/settings";
export {
  type App,
  type Env,
  type ErrorCode,
  type HostOptions,
  type Logger,
  type Remedy,
  YardError,
} from "@mcpyard/core";
export type { ApprovedServer, ServerList, ServerState } from "@mcpyard/trust";
