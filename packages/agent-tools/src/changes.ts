import type { Yard } from "@mcpyard/client";
import { loosenedByAdding, loosenedByLeaving } from "@mcpyard/client/oversight";
import {
  describeTarget,
  entryDigest,
  parseEntry,
  prepareEntry,
  type ServerEntry,
  type WritableScope,
} from "@mcpyard/config";
import { printable, spellOption, YardError } from "@mcpyard/core";
import { findRemovable, findSwitchable, forgetServer, saveServer, setServerEnabled } from "@mcpyard/manage";
import { inheritEnvOf } from "@mcpyard/policy";
import { approveServer, describeEntry, findServer } from "@mcpyard/trust";

/** A change that has been checked and described, and not yet made. */
export interface Plan {
  /** What a person must see to judge it. */
  readonly lines: readonly string[];
  /** Identifies what it acts on, so that a yes cannot land on an entry that was swapped meanwhile. */
  readonly subject: string;
  /** What it would free from a rule, a pin or a sandbox. Then only a person can allow it. */
  readonly loosens?: readonly string[];
  apply(allowedBy: "person" | "mode"): Promise<unknown>;
}

export interface ChangeHooks {
  /** Deletes what else a removed entry leaves behind. Its sign-in and its bundle have already gone. */
  onRemoved?(entry: ServerEntry): unknown;
}

export interface Wish {
  name: string;
  scope?: WritableScope | undefined;
  config?: Record<string, unknown> | undefined;
}

/** Past this, a dialog scrolls or cuts off, and the part that matters could hide there. */
const MAX_DESCRIPTION = 4_000;

const PLACES = {
  project: "this project's .mcp.json, which everyone on the project shares",
  local: "your own config, for this project",
  user: "your own config, for every project",
};

function planAdd(yard: Yard, { name, scope = "project", config }: Wish): Plan {
  const { options, servers } = yard;
  if (!config) throw new YardError("ENTRY_INVALID", '"add" needs "config"');
  if (options.strictMcpConfig) {
    throw new YardError(
      "CONFIG_STRICT",
      `Only the servers of ${spellOption(options.app, "mcpConfig")} are in use, so an added one would not run`,
    );
  }
  const json = prepareEntry(name, config, scope);
  const namesakes = servers.statuses.map(({ entry }) => entry).filter((entry) => entry.name === name);
  if (namesakes.some((entry) => entry.scope === scope)) {
    throw new YardError("SERVER_EXISTS", `"${name}" already exists in ${scope} scope`, {
      hint: "Choose another name. If it is pending, only the user can approve it.",
    });
  }
  const content = parseEntry(json);
  const lines = [
    `Add the MCP server "${name}" to ${PLACES[scope]}, and start it?`,
    "",
    ...describeEntry(
      content,
      scope === "user" ? (options.cwd ?? ".") : servers.project.root,
      inheritEnvOf(yard.oversight.policy.layers, name),
    ),
    ...namesakes.map((entry) => `Namesake  the ${entry.scope} entry of the same name; only one of them runs`),
  ];
  if (lines.join("\n").length > MAX_DESCRIPTION) {
    throw new YardError(
      "LIMIT_EXCEEDED",
      `The entry is too long to review (over ${MAX_DESCRIPTION} characters)`,
    );
  }
  const digest = entryDigest(content);
  return {
    lines,
    subject: digest,
    loosens: loosenedByAdding(yard, { name, scope, definition: content.definition }),
    async apply(allowedBy) {
      await saveServer(name, json, { ...options, scope });
      // By the digest of what was shown, and not of what the file holds by now.
      if (scope === "project" && allowedBy === "person") await approveServer(name, digest, options);
    },
  };
}

function planRemove(yard: Yard, { name, scope }: Wish, { onRemoved }: ChangeHooks): Plan {
  const entry = findRemovable(yard.servers, name, scope);
  const plan = planOn(entry, "Remove", async () => {
    const connection = yard.findConnection(name);
    const stop = () => connection?.server.scope === entry.scope && connection.close();
    await forgetServer(name, { ...yard.options, scope: entry.scope, stop });
    await onRemoved?.(entry);
  });
  return { ...plan, loosens: loosenedByLeaving(yard, entry, "removed") };
}

function planSwitch(on: boolean) {
  return (yard: Yard, { name, scope }: Wish): Plan => {
    const entry = findSwitchable(yard.servers, name, on, scope);
    const apply = () => setServerEnabled(name, on, { ...yard.options, scope: entry.scope });
    const { definition } = entry;
    const loosens = on
      ? definition && loosenedByAdding(yard, { ...entry, definition })
      : loosenedByLeaving(yard, entry, "off");
    return { ...planOn(entry, on ? "Turn on" : "Turn off", apply), loosens };
  };
}

function planReconnect(yard: Yard, { name }: Wish): Plan {
  const { scope } = yard.connection(name).server;
  // The outcome is reported from its state, and a slow start must not hold up the answer.
  return planOn(
    findServer(yard.servers, name, scope).entry,
    "Restart",
    async () => void yard.reconnect(name).catch(() => {}),
  );
}

function planOn(entry: ServerEntry, verb: string, apply: Plan["apply"]): Plan {
  const { name, scope, source, definition } = entry;
  const lines = [`${verb} the MCP server "${name}"?`, "", `From      ${source} (${scope} scope)`];
  if (definition)
    lines.push(`${definition.type === "stdio" ? "Runs    " : "Connects"}  ${describeTarget(definition)}`);
  return { lines: lines.map(printable), subject: `${scope} ${entry.problem ? "" : entry.digest()}`, apply };
}

/** Each throws, before anyone is asked, if its change could not be made. */
export const PLANNERS = {
  add: planAdd,
  remove: planRemove,
  enable: planSwitch(true),
  disable: planSwitch(false),
  reconnect: planReconnect,
};
