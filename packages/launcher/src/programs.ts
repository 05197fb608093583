import type { Profile } from "@mcpyard/config/settings";
import { findProfile, type ProfileStatus, type UserSettings } from "@mcpyard/config/settings";
import { type Env, type Host, YardError } from "@mcpyard/core";
import { findProgram } from "@mcpyard/core/process";
import { tableAt } from "./adapters/fields.js";

/**
 * The first configured profile, or else that of the first agent that is installed. One that is open to the
 * harness was written for other agents to call, so it comes last.
 */
export function defaultProfile(settings: UserSettings, env: Env): Profile {
  const isForHarness = (status: ProfileStatus) =>
    tableAt(status.problem ? status.written : status.profile, "harness").enabled === true;
  const usable =
    settings.profiles.find((status) =>
      !status.problem && status.builtIn ? findProgram(status.id, env) : !isForHarness(status),
    ) ?? settings.profiles.find(isForHarness);
  if (usable || settings.fatal) return findProfile(settings, usable?.id ?? "");
  const commands = settings.profiles.map(({ id }) => id).join(", ");
  throw new YardError("AGENT_MISSING", `No agent is on PATH (looked for ${commands})`, {
    hint: 'Install one, or add a profile with its "command".',
  });
}

/** An agent would only report that our servers failed, and go on without them. */
export function ownCommand({ env, app }: Host): string[] {
  const [program = app.name, ...args] = app.command?.split(" ") ?? [];
  const path = app.command && findProgram(program, env);
  if (path) return [path, ...args];
  throw new YardError(
    "LAUNCH_IMPOSSIBLE",
    `The injected servers need the ${program} command, which is not on PATH`,
    {
      hint: "Install it, or set mcp.enabled to false.",
      remedy: { action: "set", option: "mcpyardCommand", goal: "say how it is started" },
    },
  );
}
