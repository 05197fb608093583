import type { InjectedServer } from "../adapters/adapter.js";
import { matchesGlob, type NamedServer, toolGlobs } from "./allow.js";
import type { OwnServer, Planning } from "./context.js";
import type { DirectServer } from "./direct.js";
import { forwardedVariables, ownEntry } from "./own-entry.js";

export interface Injection {
  readonly allowTools: readonly string[];
  /** The command that runs mcpyard. */
  mcpyard(): readonly string[];
  /** The `<server>__<tool>` names of the configured servers' tools, as far as they are known. */
  knownTools(): Promise<readonly string[]>;
}

/** Writes each server in the agent's format, with the tools to approve in advance. */
export async function injectServers(
  servers: readonly (OwnServer | DirectServer)[],
  injection: Injection,
  planning: Planning,
): Promise<(InjectedServer & NamedServer)[]> {
  const { allowTools, mcpyard } = injection;
  for (const pattern of allowTools) {
    if (!servers.some((server) => toolGlobs(pattern, server).length > 0))
      planning.warn(`allowTools: "${pattern}" names no server. It takes MCP tools, as <server>__<tool>`);
  }
  return Promise.all(
    servers.map(async (server) => {
      const allow = await allowedTools(server, injection, planning);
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

async function allowedTools(server: NamedServer, injection: Injection, { adapter, warn }: Planning) {
  const { name, behind, tools: { readOnly = [], other = [] } = {} } = server;
  const globs = injection.allowTools.flatMap((pattern) => toolGlobs(pattern, server));
  if (globs.includes("*")) return ["*"];
  if (!adapter.needsToolNames || !globs.some((glob) => glob.includes("*")))
    return [...new Set([...readOnly, ...globs])];

  const configured = await injection.knownTools();
  const ownNames = configured.flatMap((tool) =>
    tool.startsWith(`${name}__`) ? tool.slice(name.length + 2) : [],
  );
  const known = [...readOnly, ...other, ...(behind ? configured : ownNames)];
  const names = globs.flatMap((glob) => {
    const matched = glob.includes("*") ? known.filter((tool) => matchesGlob(glob, tool)) : [glob];
    if (matched.length === 0)
      warn(
        `allowTools: ${adapter.command} needs whole names, and no known tool of "${name}" matches ${glob}. List them once with: mcpyard tools`,
      );
    return matched;
  });
  return [...new Set([...readOnly, ...names])];
}
