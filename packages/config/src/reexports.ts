// What this package's API takes, gives and throws, for a host that has installed no other.
export {
  type App,
  type Env,
  type ErrorCode,
  type Host,
  type HostOptions,
  type Logger,
  type Reference,
  type Remedy,
  type StateFile,
  YardError,
} from "@mcpyard/core";
export type { CredentialStore } from "@mcpyard/core/credentials";
export type { Redactor } from "@mcpyard/core/secrets";
