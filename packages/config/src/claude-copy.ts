import { type HostOptions, resolveHost } from "@mcpyard/core";
import type { ServerEntry } from "./entry/entry.js";
import { ConfigReader } from "./load.js";
import type { Problem } from "./problem.js";
import { findProject } from "./project.js";
import { claudeSwitches, isClaudeLocal } from "./sources/claude.js";

/** Claude's servers, each with the scope that a copy of it belongs in. */
export interface ClaudeServers {
  /** Each entry, with the scope of ours that matches its own. Highest precedence first. */
  readonly entries: readonly { entry: ServerEntry; scope: "local" | "user" }[];
  /** Claude Code's off switches, for every project, by project key. */
  readonly switchedOff: readonly { project: string; name: string }[];
  readonly problems: readonly Problem[];
}

/** Reads Claude Code's and Claude Desktop's servers, whether or not sync is on. */
export function readClaudeServers(options: HostOptions = {}): ClaudeServers {
  const host = resolveHost(options);
  const reader = new ConfigReader(host, findProject(host.cwd, host.home));
  const code = reader.readClaude();
  return {
    entries: reader.entries.map((entry) => ({ entry, scope: isClaudeLocal(entry) ? "local" : "user" })),
    switchedOff: (code ? claudeSwitches(code, host) : []).map(({ folder, name }) => ({
      project: findProject(folder, host.home).key,
      name,
    })),
    problems: reader.problems,
  };
}
