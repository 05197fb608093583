// What this package's API takes, gives and throws, for a host that has installed no other.
export type { JsonDocument, JsonPath, Problem, Project, Scope, ServerDefinition } from "@mcpyard/config";
export type { Policy, ServerPolicy } from "@mcpyard/config/settings";
export {
  type App,
  type Env,
  type ErrorCode,
  type Host,
  type HostOptions,
  type Logger,
  type Remedy,
  YardError,
} from "@mcpyard/core";
