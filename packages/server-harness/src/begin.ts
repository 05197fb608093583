// From a caller's arguments to a running turn.

import type { HarnessSettings } from "@mcpyard/config/settings";
import { type Host, spellOption, YardError } from "@mcpyard/core";
import { HARNESS_DEFAULTS, harnessDepth, type LaunchOptions, planLaunch } from "@mcpyard/launcher";
import { allowedPath, assertAllowed, offeredProfile, readPrompt } from "./offered.js";
import type { Owner } from "./owner.js";
import type { SendInput, SpawnInput } from "./schemas.js";
import type { Begun, Sessions } from "./sessions.js";

/** What the tools share. */
export interface Harness {
  readonly options: LaunchOptions & HarnessSettings & Host;
  readonly sessions: Sessions;
}

export async function beginSession(
  { options, sessions }: Harness,
  input: SpawnInput,
  owner: Owner,
): Promise<Begun> {
  const { maxDepth = HARNESS_DEFAULTS.maxDepth } = options;
  const depth = harnessDepth(options.env);
  if (depth >= maxDepth) {
    throw new YardError(
      "LIMIT_EXCEEDED",
      `This agent is at depth ${depth}, which is the limit (${spellOption(options.app, "maxDepth")})`,
      {
        hint: "Do the work here instead.",
      },
    );
  }
  const { profile, mcp } = offeredProfile(input.profile, options);
  assertAllowed(profile, input);
  const cwd = await allowedPath(profile, ".", input.cwd ?? ".", options);
  const prompt = await readPrompt(input, (file) => allowedPath(profile, cwd, file, options));
  const { model, effort, mode, args } = input;
  const plan = await planLaunch(
    profile.id,
    // The very profile that was checked, whatever its file says by now.
    { ...options, profiles: [profile], mcp, env: { ...options.env, MCPYARD_DEPTH: `${depth + 1}` } },
    {
      cwd,
      model,
      effort,
      mode,
      args,
      mcp: { harness: narrowed({ ...mcp.harness, ...profile.mcp?.harness }, options) },
    },
  );
  return sessions.spawn(plan, prompt, owner);
}

export async function continueSession(
  { options, sessions }: Harness,
  input: SendInput,
  owner: Owner,
): Promise<Begun> {
  const { profile, cwd } = sessions.get(input.session, owner).plan;
  assertAllowed(profile, input);
  const prompt = await readPrompt(input, (file) => allowedPath(profile, cwd, file, options));
  return sessions.send(input.session, owner, { prompt, mode: input.mode, steer: input.steer });
}

/** A child's own harness must not be a way around this one's limits. */
function narrowed(child: HarnessSettings, parent: HarnessSettings): HarnessSettings {
  const { maxDepth = HARNESS_DEFAULTS.maxDepth, includeProfiles = [], excludeProfiles = [] } = parent;
  return {
    maxDepth: Math.min(maxDepth, child.maxDepth ?? maxDepth),
    includeProfiles: includeProfiles.length > 0 ? includeProfiles : child.includeProfiles,
    excludeProfiles: [...new Set([...excludeProfiles, ...(child.excludeProfiles ?? [])])],
  };
}
