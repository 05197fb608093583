export { mcpSettingsSchema, profilesSchema } from "@mcpyard/config/settings";
export type {
  AgentAdapter,
  AgentPlace,
  AgentRequest,
  AgentServer,
  InjectedServer,
  TurnReport,
} from "./adapters/adapter.js";
export { describeLaunch, type LaunchDescription } from "./invocation.js";
export {
  type HostedLaunch,
  type LaunchChoices,
  type LaunchOptions,
  type LaunchPlan,
  planLaunch,
  profileFolder,
} from "./plan.js";
export * from "./reexports.js";
export { type AgentOptions, type RunningAgent, startAgent } from "./running/agent.js";
export { clearLeftovers } from "./running/folders.js";
export type { Denial, TurnOutcome } from "./running/outcome.js";
export { startTurn, type Turn, type TurnOptions } from "./running/turn.js";
export { HARNESS_DEFAULTS, harnessDepth, harnessDescription } from "./servers/harness.js";
export { readSettings, type SettingsOptions } from "./settings.js";
