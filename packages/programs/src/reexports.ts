// What this package's API takes, gives and throws, for a host that has installed no other.
export {
  type App,
  type Env,
  type ErrorCode,
  type HostOptions,
  type Logger,
  type Remedy,
  YardError,
} from "@mcpyard/core";
