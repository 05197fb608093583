// What this package's API takes, gives and throws, for a host that has installed no other.
export type {
  Ask,
  Elicit,
  Fetch,
  HostSource,
  Implementation,
  JsonDocument,
  LogSettings,
  OnInstall,
  Policy,
  RelayedClient,
  Scope,
  Step,
  Yard,
} from "@mcpyard/client";
export { type App, type Env, type ErrorCode, type Logger, type Remedy, YardError } from "@mcpyard/core";
export type { ApprovedServer } from "@mcpyard/trust";
