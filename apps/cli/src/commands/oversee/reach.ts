import { clientTitle } from "@mcpyard/config/clients";
import { printable } from "@mcpyard/core";
import { type Route, routesTo } from "@mcpyard/doctor";
import { loadServers } from "@mcpyard/trust";
import type { Cli } from "../../cli.js";

/** After a server has been restricted: says in which clients that changes nothing. */
export function warnOfGaps(server: string, { isForProject }: { isForProject: boolean }, cli: Cli): void {
  if (cli.strictMcpConfig) return;
  for (const route of routesTo(server, loadServers(cli), cli)) {
    const gap = gapOf(route, isForProject);
    if (gap) cli.logger.warn(printable(`This does not hold in ${clientTitle(route.client)}, ${gap}`));
  }
}

function gapOf(route: Route, isForProject: boolean): string | undefined {
  const { client, name, kind, leadsTo, isInRepository, isOutsideProject } = route;
  if (kind === "namesake") return `whose "${name}" is "${leadsTo}" here. Do the same for that name`;
  if (kind !== "direct")
    return isForProject && isOutsideProject
      ? "which works outside this project. Add --everywhere"
      : undefined;
  return isInRepository
    ? `which starts "${name}" itself, from a file of this repository. Use mcpyard run, or mcpyard export`
    : `which starts "${name}" itself. Put it behind mcpyard with: mcpyard migrate ${client}`;
}
