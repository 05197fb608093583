import { resolve } from "node:path";
import { expandHome, YardError, yardPaths } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import { flags } from "../adapters/fields.js";
import type { McpSettings } from "../settings/schema.js";
import type { OwnServer, Planning } from "./context.js";
import { HARNESS_DEFAULTS, harnessDepth } from "./depth.js";
import { sourceArgs, variablesOf } from "./gateway.js";
import { hasSkills } from "./skill-folders.js";

const RESERVED = {
  skills: { name: "mcpyard-skills", enabled: true },
  serve: { name: "mcpyard", enabled: true },
  gateway: { name: "yard", enabled: true },
  passthrough: { name: "mcpyard-passthrough", enabled: false },
  harness: { name: "mcpyard-harness", enabled: false },
};

export type InTreeKind = keyof typeof RESERVED;

/** The name of each in-tree server that is switched on, in the order that they are injected. */
export function reservedNames(mcp: McpSettings): Map<string, InTreeKind> {
  const names = new Map<string, InTreeKind>();
  for (const kind of Object.keys(RESERVED) as InTreeKind[]) {
    if (!(mcp[kind]?.enabled ?? RESERVED[kind].enabled)) continue;
    const name = mcp[kind]?.name ?? RESERVED[kind].name;
    if (names.has(name))
      throw new YardError(
        "SETTINGS_INVALID",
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
    const flag = (name: string) => (root: (typeof dirs)[number]) =>
      `--${name}=${typeof root === "string" ? locate(root).dir : JSON.stringify(locate(root))}`;
    if (!replaces && promptDirs.length === 0 && !hasSkills(dirs.map((root) => locate(root).dir))) return;
    const readOnly = ["list_skills", "read_skill", "list_skill_references", "read_skill_references"];
    return {
      args: ["skills", ...dirs.map(flag("skill-dir")), ...promptDirs.map(flag("prompt-dir"))],
      tools: { readOnly: [...readOnly, "read_skill_files", "reload"], other: [] },
      variables: [],
    };
  },

  serve: () => ({ args: ["serve"], tools: { readOnly: [], other: ["open"] }, variables: [] }),

  gateway(needs) {
    const { mcp, configured, list, sources } = needs;
    if (configured.length === 0) return;
    const behind = configured.map(({ name }) => name);
    const kept = new Set(behind);
    const dropped = list.approved.filter(({ name }) => !kept.has(name));
    // No flag turns the sync off, so a host that did so gets a fixed list.
    const choice =
      sources.syncFromClaude === false
        ? behind.map((name) => `--only=${name}`)
        : dropped.map(({ name }) => `--exclude=${name}`);
    const defer = mcp.gateway?.defer;
    return {
      args: ["gateway", ...choice, ...(defer ? ["--defer"] : []), ...sourceArgs(needs)],
      tools: {
        readOnly: [
          "ListMcpResources",
          "ReadMcpResource",
          "RefreshMcpTools",
          ...(defer ? ["SearchMcpTools"] : []),
        ],
        other: ["McpConfig", ...(defer ? ["CallMcpTool"] : [])],
      },
      variables: configured.flatMap(variablesOf),
      behind,
    };
  },

  passthrough({ mcp: { passthrough: { tools = [] } = {} }, file }) {
    if (tools.length === 0) return;
    const json = JSON.stringify(tools);
    return {
      // In a file, because a definition may hold a secret.
      args: ["passthrough", `--tools-file=${file("passthrough-tools.json", json)}`],
      tools: { readOnly: [], other: tools.map(({ name }) => name) },
      variables: [...json.matchAll(/\$\{(?:env:)?(\w+)/g)].map(([, name]) => name as string),
    };
  },

  harness({ mcp: { harness = {} }, env }) {
    const { maxSessions, maxLiveSessions, maxDepth, includeProfiles = [], excludeProfiles = [] } = harness;
    if (harnessDepth(env) >= (maxDepth ?? HARNESS_DEFAULTS.maxDepth)) return;
    return {
      args: [
        "harness",
        ...flags({
          "max-sessions": maxSessions,
          "max-live-sessions": maxLiveSessions,
          "max-depth": maxDepth,
        }),
        ...includeProfiles.map((glob) => `--include-profile=${glob}`),
        ...excludeProfiles.map((glob) => `--exclude-profile=${glob}`),
        ...(harness.notifyOnComplete === false ? ["--no-notify-on-complete"] : []),
      ],
      tools: {
        readOnly: ["list_profiles", "session_status", "session_list", "session_read"],
        other: ["spawn", "session_send", "session_kill"],
      },
      // The agents that it starts need their own keys and settings.
      variables: Object.keys(env),
    };
  },
};
