// What this package's API takes, gives and throws, for a host that has installed no other.
export type { StdioDefinition } from "@mcpyard/config";
export { type App, type Env, type ErrorCode, type Logger, type Remedy, YardError } from "@mcpyard/core";
