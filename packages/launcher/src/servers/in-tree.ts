import { resolve } from "node:path";
import type { McpSettings } from "@mcpyard/config/settings";
import type { App } from "@mcpyard/core";
import { expandHome, YardError, yardPaths } from "@mcpyard/core";
import { gatewayDescription } from "@mcpyard/server-gateway/description";
import { generalDescription } from "@mcpyard/server-general/description";
import { passthroughDescription } from "@mcpyard/server-passthrough/description";
import { skillsDescription } from "@mcpyard/server-skills/description";
import type { ApprovedServer } from "@mcpyard/trust";
import type { OwnServer, Planning } from "./context.js";
import { started } from "./context.js";
import { sourceArgs, variablesOf } from "./gateway.js";
import { HARNESS_DEFAULTS, harnessDepth, harnessDescription } from "./harness.js";
import { hasSkills } from "./skill-folders.js";

const RESERVED = {
  skills: { name: (app: string) => `${app}-skills`, enabled: true },
  serve: { name: (app: string) => app, enabled: true },
  gateway: { name: () => "yard", enabled: true },
  passthrough: { name: (app: string) => `${app}-passthrough`, enabled: false },
  harness: { name: (app: string) => `${app}-harness`, enabled: false },
};

export type InTreeKind = keyof typeof RESERVED;

/** The name of each in-tree server that is switched on, in the order that they are injected. */
export function reservedNames(mcp: McpSettings, app: App): Map<string, InTreeKind> {
  const names = new Map<string, InTreeKind>();
  for (const kind of Object.keys(RESERVED) as InTreeKind[]) {
    if (!(mcp[kind]?.enabled ?? RESERVED[kind].enabled)) continue;
    const name = mcp[kind]?.name ?? RESERVED[kind].name(app.name);
    if (names.has(name))
      throw new YardError(
        "CONFIG_INVALID",
        `mcp.${names.get(name)} and mcp.${kind} are both named "${name}"`,
      );
    names.set(name, kind);
  }
  return names;
}

interface Needs extends Planning {
  readonly mcp: McpSettings;
  /** The approved servers, less those under a reserved name. */
  readonly configured: readonly ApprovedServer[];
  /** Whether it takes the place of a configured server. */
  readonly replaces: boolean;
}

/** Each in-tree server, or nothing where it would have nothing to serve. */
export const IN_TREE: Record<InTreeKind, (needs: Needs) => Omit<OwnServer, "name"> | undefined> = {
  skills({ mcp: { skills: { dirs = ["skills"], promptDirs = [] } = {} }, host, replaces }) {
    const { configDir } = yardPaths(host);
    const locate = (root: (typeof dirs)[number]) => {
      const { dir, ...rest } = typeof root === "string" ? { dir: root } : root;
      return { dir: resolve(configDir, expandHome(dir, host.home)), ...rest };
    };
    const asText = (root: (typeof dirs)[number]) =>
      typeof root === "string" ? locate(root).dir : JSON.stringify(locate(root));
    if (!replaces && promptDirs.length === 0 && !hasSkills(dirs.map((root) => locate(root).dir))) return;
    return started(skillsDescription, { skillDir: dirs.map(asText), promptDir: promptDirs.map(asText) });
  },

  serve: () => started(generalDescription, {}),

  gateway(needs) {
    const { mcp, configured, list, sources } = needs;
    if (configured.length === 0) return;
    const behind = configured.map(({ name }) => name);
    const kept = new Set(behind);
    const dropped = list.approved.filter(({ name }) => !kept.has(name));
    // No flag turns the sync off, so a host that did so gets a fixed list.
    const choice =
      sources.syncFromClaude === false ? { only: behind } : { exclude: dropped.map(({ name }) => name) };
    const { args, tools } = started(gatewayDescription, { ...choice, defer: mcp.gateway?.defer });
    return {
      args: [...args, ...sourceArgs(needs)],
      tools,
      variables: configured.flatMap(variablesOf),
      behind,
    };
  },

  passthrough({ mcp: { passthrough: { tools = [] } = {} }, file }) {
    if (tools.length === 0) return;
    const json = JSON.stringify(tools);
    return {
      // In a file, because a definition may hold a secret.
      ...started(passthroughDescription, { toolsFile: file("passthrough-tools.json", json) }),
      tools: { readOnly: [], other: tools.map(({ name }) => name) },
      variables: [...json.matchAll(/\$\{(?:env:)?(\w+)/g)].map(([, name]) => name as string),
    };
  },

  harness({ mcp: { harness = {} }, env }) {
    const { maxSessions, maxLiveSessions, maxDepth, includeProfiles, excludeProfiles, notifyOnComplete } =
      harness;
    if (harnessDepth(env) >= (maxDepth ?? HARNESS_DEFAULTS.maxDepth)) return;
    return {
      ...started(harnessDescription, {
        maxSessions,
        maxLiveSessions,
        maxDepth,
        includeProfile: includeProfiles,
        excludeProfile: excludeProfiles,
        notifyOnComplete,
      }),
      // The agents that it starts need their own keys and settings.
      variables: Object.keys(env),
    };
  },
};
