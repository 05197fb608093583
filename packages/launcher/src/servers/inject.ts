import { describeRemedy } from "@mcpyard/core";
import type { InjectedServer } from "../adapters/adapter.js";
import { type KnownTools, type NamedServer, servedNames, toolsOf, wishesOf } from "./allow.js";
import type { Hosted, OwnServer, Planning } from "./context.js";
import type { DirectServer } from "./direct.js";

import { agentEntry, entrySettings, forwardedVariables, ownDefinition } from "./own-entry.js";

/** A server in a plan. The `entry` of one of ours starts it as a process of its own, which `hosted` can spare. */
export type PlannedServer = InjectedServer & NamedServer & { readonly hosted?: Hostable | undefined };

type Entry = InjectedServer["entry"];

interface Hostable extends Hosted {
  /** The same server with another entry. */
  at(entry: Entry): PlannedServer;
}

export interface Injection {
  readonly allowTools: readonly string[];
  /** Whether the launching process may serve our servers. */
  readonly mayHost: boolean;
}

/** Writes each server in the agent's format, with the tools to approve in advance. */
export async function injectServers(
  servers: readonly (OwnServer | DirectServer)[],
  { allowTools, mayHost }: Injection,
  planning: Planning,
): Promise<PlannedServer[]> {
  for (const pattern of allowTools) {
    if (!servers.some((server) => wishesOf(pattern, server).length > 0))
      planning.warn(`allowTools: "${pattern}" names no server. It takes MCP tools, as <server>__<tool>`);
  }
  const known: KnownTools =
    allowTools.length > 0 ? await (await import("./known-tools.js")).knownTools(planning) : new Map();
  const usual = forwardedVariables(planning);
  return servers.map((server) => {
    const tools = {
      allow: allowedTools(server, allowTools, known, planning),
      knownTools: toolsOf(server, known),
    };
    const { variables } = server;
    const forwardEnv = () => [...new Set([...usual, ...variables().filter((name) => name in planning.env)])];
    if ("entry" in server)
      return { ...server, ...tools, inTree: false, isBridge: false, forwardEnv: forwardEnv() };
    const { name, behind, standsFor, create } = server;
    const common = {
      ...tools,
      name,
      behind,
      inTree: true,
      isBridge: standsFor !== undefined,
    };
    const write = () => agentEntry(name, ownDefinition(server, planning), planning);
    if (!mayHost || (create ?? standsFor ?? behind) === undefined)
      return { ...common, entry: write(), forwardEnv: forwardEnv() };
    // This throws now if the entry could not be written later.
    planning.mcpyard();
    const hosted: Hostable = {
      create,
      bridgeTo: standsFor,
      settings: entrySettings(server),
      at: (entry) => ({ ...common, hosted, entry, forwardEnv: [] }),
    };
    let entry: Entry | undefined;
    return {
      ...common,
      hosted,
      // Hosting replaces these two unread, and with many servers they are most of the planning.
      get forwardEnv() {
        return forwardEnv();
      },
      get entry() {
        entry ??= write();
        return entry;
      },
    };
  });
}

function allowedTools(
  server: NamedServer,
  allowTools: readonly string[],
  known: KnownTools,
  { adapter, host, warn }: Planning,
) {
  const wishes = allowTools.flatMap((pattern) => wishesOf(pattern, server));
  if (wishes.some(({ glob, of }) => glob === "*" && of === undefined)) return ["*"];
  const allowed = new Set(server.tools?.readOnly);
  for (const wish of wishes) {
    const names = servedNames(wish, server, known, !adapter.needsToolNames);
    for (const name of names) allowed.add(name);
    if (names.length > 0) continue;
    const owner = wish.of ?? server.standsFor;
    const remedy = describeRemedy({ action: "tools", server: owner }, host.app);
    warn(
      `allowTools: ${adapter.command} needs whole names, and no known tool of "${owner ?? server.name}" matches ${wish.glob}. ${remedy}`,
    );
  }
  return [...allowed];
}
