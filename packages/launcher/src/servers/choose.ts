import { formatProblem } from "@mcpyard/config";
import { clientServerName } from "@mcpyard/config/clients";
import type { McpSettings } from "@mcpyard/config/settings";
import { counted, describeRemedy, inheritedEnv } from "@mcpyard/core";
import type { OwnServer, Planning } from "./context.js";
import { type DirectServer, directServer } from "./direct.js";
import { variablesOf } from "./gateway.js";
import { IN_TREE, reservedNames } from "./in-tree.js";

/** The servers that an agent gets: the in-tree ones first, then, with the gateway off, the configured ones. */
export async function chooseServers(
  mcp: McpSettings,
  planning: Planning,
): Promise<(OwnServer | DirectServer)[]> {
  if (mcp.enabled === false) return [];
  const { list, adapter, host, warn } = planning;
  const reserved = reservedNames(mcp, host.app);
  const replaced = new Set<string>();
  const configured = list.approved.filter((server) => {
    const name = clientServerName(adapter.format, server.name);
    const kind = reserved.get(name);
    if (!kind) return true;
    replaced.add(name);
    warn(
      `"${server.name}" in ${server.source} is dropped: that name is reserved for ${host.app.name}'s ${kind} server. Rename it, or set mcp.${kind}.enabled to false`,
    );
    return false;
  });
  reportUnavailable(planning);

  const servers: (OwnServer | DirectServer)[] = [];
  for (const [name, kind] of reserved) {
    const server = IN_TREE[kind]({ ...planning, mcp, configured, replaces: replaced.has(name) });
    if (server) servers.push({ ...server, name });
  }
  if (mcp.gateway?.enabled !== false) return servers;
  const names = new Set<string>();
  for (const approved of configured) {
    const server = await directServer(approved, planning);
    if (!server) continue;
    if (names.has(server.name))
      warn(`"${approved.name}" is left out: another server is "${server.name}" to the agent`);
    else servers.push(server);
    names.add(server.name);
  }
  return servers;
}

/** Inside the agent, nobody would see why a server is missing. */
function reportUnavailable({ list, host, env, warn }: Planning): void {
  for (const problem of list.problems) warn(formatProblem(problem));
  for (const { entry } of list.statuses) {
    if (entry.problem?.severity === "error")
      warn(`"${entry.name}" is left out. ${formatProblem(entry.problem)}`);
  }
  const pending = list.statuses.filter(({ state }) => state === "pending").map(({ entry }) => entry.name);
  if (pending[0] !== undefined) {
    const count = counted(pending.length, "project server awaits", "project servers await");
    warn(
      `${count} approval and will not start: ${pending.join(", ")}. ${describeRemedy({ action: "approve", server: pending[0] }, host.app)}`,
    );
  }
  const inherited = { ...inheritedEnv(host.env), ...env };
  for (const withheld of Object.keys(host.env).filter((name) => host.env[name] && !(name in inherited))) {
    for (const { name } of list.approved.filter((server) => variablesOf(server).includes(withheld)))
      warn(`"${name}" refers to ${withheld}, which agents never inherit; use another variable`);
  }
}
