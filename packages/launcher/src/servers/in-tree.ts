import { resolve } from "node:path";
import { DEFAULT_SKILLS_FOLDER, type McpSettings } from "@mcpyard/config/settings";
import type { App } from "@mcpyard/core";
import { expandHome, YardError, yardPaths } from "@mcpyard/core";
import { generalDescription } from "@mcpyard/server-general/description";
import { passthroughDescription } from "@mcpyard/server-passthrough/description";
import { skillsDescription } from "@mcpyard/server-skills/description";
import type { OwnServer, Planning } from "./context.js";
import { started } from "./context.js";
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
  /** The reserved names that a configured server had. */
  readonly replaced: ReadonlySet<string>;
}

/** The in-tree servers that have something to serve, other than the gateway. */
export function inTreeServers(reserved: ReadonlyMap<string, InTreeKind>, needs: Needs): OwnServer[] {
  return [...reserved].flatMap(([name, kind]) => {
    const server = kind !== "gateway" && IN_TREE[kind](needs, name);
    return server ? { ...server, name } : [];
  });
}

type Describe = (needs: Needs, name: string) => Omit<OwnServer, "name"> | undefined;

const IN_TREE: Record<Exclude<InTreeKind, "gateway">, Describe> = {
  skills(
    { mcp: { skills: { dirs = [DEFAULT_SKILLS_FOLDER], promptDirs = [] } = {} }, host, replaced },
    name,
  ) {
    const { configDir } = yardPaths(host);
    const locate = (root: (typeof dirs)[number]) => {
      const { dir, ...rest } = typeof root === "string" ? { dir: root } : root;
      return { dir: resolve(configDir, expandHome(dir, host.home)), ...rest };
    };
    const asText = (root: (typeof dirs)[number]) =>
      typeof root === "string" ? locate(root).dir : JSON.stringify(locate(root));
    if (!replaced.has(name) && promptDirs.length === 0 && !hasSkills(dirs.map((root) => locate(root).dir)))
      return;
    return {
      ...started(skillsDescription, { skillDir: dirs.map(asText), promptDir: promptDirs.map(asText) }),
      async create(options) {
        const { createSkillsServer } = await import("@mcpyard/server-skills");
        return createSkillsServer({
          ...options,
          skillDirs: dirs.map(locate),
          promptDirs: promptDirs.map(locate),
        });
      },
    };
  },

  serve: () => ({
    ...started(generalDescription, {}),
    create: async (options) => (await import("@mcpyard/server-general")).createGeneralServer(options),
  }),

  passthrough({ mcp: { passthrough: { tools = [] } = {} }, file }) {
    if (tools.length === 0) return;
    const json = JSON.stringify(tools);
    return {
      // In a file, because a definition may hold a secret.
      ...started(passthroughDescription, { toolsFile: file("passthrough-tools.json", json) }),
      tools: { readOnly: [], other: tools.map(({ name }) => name) },
      variables: () => [...json.matchAll(/\$\{(?:env:)?(\w+)/g)].map(([, name]) => name as string),
      create: async (options) => (await import("./passthrough.js")).createPassthrough(json, options),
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
      variables: () => Object.keys(env),
    };
  },
};
