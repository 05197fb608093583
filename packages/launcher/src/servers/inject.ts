import { describeRemedy } from "@mcpyard/core";
import type { InjectedServer } from "../adapters/adapter.js";
import { type KnownTools, type NamedServer, servedNames, wishesOf } from "./allow.js";
import type { OwnServer, Planning } from "./context.js";
import type { DirectServer } from "./direct.js";
import { knownTools } from "./known-tools.js";
import { forwardedVariables, ownEntry } from "./own-entry.js";

export interface Injection {
  readonly allowTools: readonly string[];
  /** The command that runs mcpyard. */
  mcpyard(): readonly string[];
}

/** Writes each server in the agent's format, with the tools to approve in advance. */
export async function injectServers(
  servers: readonly (OwnServer | DirectServer)[],
  injection: Injection,
  planning: Planning,
): Promise<(InjectedServer & NamedServer)[]> {
  const { allowTools, mcpyard } = injection;
  for (const pattern of allowTools) {
    if (!servers.some((server) => wishesOf(pattern, server).length > 0))
      planning.warn(`allowTools: "${pattern}" names no server. It takes MCP tools, as <server>__<tool>`);
  }
  let reading: Promise<KnownTools> | undefined;
  const known = () => (reading ??= knownTools(planning));
  return Promise.all(
    servers.map(async (server) => {
      const allow = await allowedTools(server, allowTools, known, planning);
      if ("entry" in server)
        return { ...server, allow, inTree: false, forwardEnv: forwardedVariables(planning) };
      return {
        name: server.name,
        behind: server.behind,
        entry: ownEntry(server, mcpyard(), planning),
        allow,
        inTree: true,
        forwardEnv: forwardedVariables(planning, server.variables),
      };
    }),
  );
}

async function allowedTools(
  server: NamedServer,
  allowTools: readonly string[],
  known: () => Promise<KnownTools>,
  { adapter, host, warn }: Planning,
) {
  const wishes = allowTools.flatMap((pattern) => wishesOf(pattern, server));
  if (wishes.some(({ glob, of }) => glob === "*" && of === undefined)) return ["*"];
  const allowed = new Set(server.tools?.readOnly);
  for (const wish of wishes) {
    const names = servedNames(wish, server, await known(), !adapter.needsToolNames);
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
