// What this package's API takes, gives and throws, for a host that has installed no other.
export type { HostSource, JsonDocument, Scope } from "@mcpyard/config";
export type { McpSettings, Profile } from "@mcpyard/config/settings";
export { type App, type Env, type ErrorCode, type Logger, type Remedy, YardError } from "@mcpyard/core";
export type { AgentAdapter, HostedLaunch, LaunchPlan } from "@mcpyard/launcher";
export type { YardServer } from "@mcpyard/server-kit";
