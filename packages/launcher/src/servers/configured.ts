import { formatProblem, runsGateway } from "@mcpyard/config";
import { clientServerName } from "@mcpyard/config/clients";
import { counted, describeRemedy, inheritedEnv, mergeEnv } from "@mcpyard/core";
import type { Planning } from "./context.js";
import { variablesOf } from "./gateway.js";
import type { InTreeKind } from "./in-tree.js";

/** The approved servers that this launch takes, and the reserved names whose entries it drops. */
export function configuredServers(reserved: ReadonlyMap<string, InTreeKind>, planning: Planning) {
  const { list, adapter, host, isSelected, warn } = planning;
  const replaced = new Set<string>();
  const configured = list.approved.filter((server) => {
    if (runsGateway(server.definition) || !isSelected(server.name)) return false;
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
  return { configured, replaced };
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
  const inherited = mergeEnv(inheritedEnv(host.env), env);
  for (const withheld of Object.keys(host.env).filter((name) => host.env[name] && !(name in inherited))) {
    for (const { name } of list.approved.filter((server) => variablesOf(server).includes(withheld)))
      warn(`"${name}" refers to ${withheld}, which agents never inherit; use another variable`);
  }
}
