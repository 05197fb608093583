// What a profile adds to the user's policy, and which servers any policy concerns.
import type { Policy, Profile } from "@mcpyard/config/settings";
import type { Host } from "@mcpyard/core";
import { inheritEnvOf, isPattern, listRules, readPolicy, restrictionsOf, ServerRules } from "@mcpyard/policy";
import { splitPattern } from "./allow.js";
import type { Restrictions } from "./context.js";

/** Codex's sandbox, and Claude Code's permission mode and opencode's agent. */
const READ_ONLY_MODES = ["read-only", "plan"];

/** The profile's own `policy` and, for a mode that only reads, a denial of every writing tool that it does not name. */
export function profileLayers({ policy, mode = "", allowTools = [] }: Profile): Policy[] {
  const own = policy ? [policy] : [];
  if (!READ_ONLY_MODES.includes(mode)) return own;
  const ruled = Object.entries(policy ?? {}).flatMap(([server, { tools = {} }]) =>
    Object.keys(tools).map((tool) => ({ server, tool })),
  );
  // A pattern names no tool: `fs` or `fs__*_file` is there to spare questions, and may not know what else it covers.
  const except = [...ruled, ...allowTools.map(splitPattern)].filter(
    ({ tool }) => !isPattern(tool) && !tool.startsWith("@"),
  );
  return [...own, { "*": { tools: { "@writes": "deny" }, except } }];
}

/** `host.env` holds the profile's layers. */
export function readLaunchRestrictions(host: Host): Restrictions {
  const reading = readPolicy(host);
  const concerns: Restrictions["concerns"] = (server) => restrictionsOf(reading, server).length > 0;
  const { layers } = reading;
  return {
    concerns,
    inheritEnvOf: (server) => inheritEnvOf(layers, server),
    named: [
      ...new Set(listRules(layers).flatMap(({ server, verdict }) => (verdict === "allow" ? [] : server))),
    ],
    concernsOwn({ name, tools }) {
      if (!concerns({ name, scope: "cli" })) return false;
      const rules = new ServerRules(layers, name);
      return [
        ...tools.readOnly.map((tool) => ({ name: tool, annotations: { readOnlyHint: true } })),
        ...tools.other.map((tool) => ({ name: tool })),
      ].some((tool) => rules.decide(tool).verdict !== "allow");
    },
    // No rule can name a server that has no name.
    concernsAll: concerns({ name: "", scope: "cli" }),
  };
}
