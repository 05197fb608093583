// What this package's API takes, gives and throws, for a host that has installed no other.
export { type App, type Env, type ErrorCode, type Logger, type Remedy, YardError } from "@mcpyard/core";
export type { ProcessGroup } from "@mcpyard/core/process";
export type { InstallProgress } from "@mcpyard/programs/install";
