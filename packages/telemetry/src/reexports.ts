// What this package's API takes, gives and throws, for a host that has installed no other.
export type { Yard } from "@mcpyard/client";
export { type App, type Env, type ErrorCode, type Logger, type Remedy, YardError } from "@mcpyard/core";
export type { ServerSpec } from "@mcpyard/server-kit";
