import { readUserSettings, type UserSettings, type UserSettingsOptions } from "@mcpyard/config/settings";
import type { AgentAdapter } from "./adapters/adapter.js";
import { allAdapters } from "./adapters/index.js";

/** Whose profiles to read, and the agents that they may name. */
export interface SettingsOptions extends Omit<UserSettingsOptions, "agents"> {
  /** Adapters for more agents. One with a built-in `provider` replaces ours. */
  adapters?: readonly AgentAdapter[];
}

/** The user's settings, with profiles for the agents that there are adapters for. It never throws. */
export function readSettings(options: SettingsOptions = {}): UserSettings {
  return readUserSettings({ ...options, agents: [...allAdapters(options.adapters).values()] });
}
