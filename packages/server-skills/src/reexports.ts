// What this package's API takes, gives and throws, for a host that has installed no other.
export { type App, type Env, type ErrorCode, type Logger, type Remedy, YardError } from "@mcpyard/core";
export type { YardServer } from "@mcpyard/server-kit";
export type { ServerDescription } from "@mcpyard/server-kit/description";
