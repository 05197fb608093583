// What this package's API takes, gives and throws, for a host that has installed no other.
export type { Problem, WritableScope } from "@mcpyard/config";
export type { ClientName, Loss } from "@mcpyard/config/clients";
export {
  type App,
  type Env,
  type ErrorCode,
  type HostOptions,
  type Logger,
  type Remedy,
  YardError,
} from "@mcpyard/core";
export type { Restriction } from "@mcpyard/policy";
export type { ApprovedServer } from "@mcpyard/trust";
