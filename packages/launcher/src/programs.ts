import { type Env, YardError } from "@mcpyard/core";
import { findProgram } from "@mcpyard/core/process";
import { findProfile, type LauncherSettings } from "./settings/read.js";
import type { Profile } from "./settings/schema.js";

/** The first configured profile, or else that of the first agent that is installed. */
export function defaultProfile(settings: LauncherSettings, env: Env): Profile {
  const usable = settings.profiles.find(
    (status) => status.problem || !status.builtIn || findProgram(status.id, env),
  );
  if (usable || settings.fatal) return findProfile(settings, usable?.id ?? "");
  const commands = settings.profiles.map(({ id }) => id).join(", ");
  throw new YardError("AGENT_MISSING", `No agent is on PATH (looked for ${commands})`, {
    hint: 'Install one, or add a profile with its "command".',
  });
}

/** An agent would only report that our servers failed, and go on without them. */
export function mcpyardOnPath(env: Env): string {
  const path = findProgram("mcpyard", env);
  if (path) return path;
  throw new YardError(
    "MCPYARD_MISSING",
    "The injected servers need the mcpyard command, which is not on PATH",
    {
      hint: "Install it, pass mcpyardCommand, or set mcp.enabled to false.",
    },
  );
}
