// What this package's API takes, gives and throws, for a host that has installed no other.
export type {
  ApprovedServer,
  Ask,
  Elicit,
  Fetch,
  OnInstall,
  RelayedClient,
  Step,
  Yard,
} from "@mcpyard/client";
export type { HostSource, JsonDocument, Scope, ServerEntry } from "@mcpyard/config";
export type { LogSettings, Policy } from "@mcpyard/config/settings";
export { type App, type Env, type ErrorCode, type Logger, type Remedy, YardError } from "@mcpyard/core";
export type { Hosting, ServedClient, ServerSpec, YardServer } from "@mcpyard/server-kit";
export type { ServerDescription } from "@mcpyard/server-kit/description";
export type { Implementation, Transport } from "@modelcontextprotocol/server";
