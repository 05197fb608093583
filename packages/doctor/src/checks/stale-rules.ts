import type { Connection, Yard } from "@mcpyard/client";
import { claudeRules, type Project } from "@mcpyard/config";
import { bridgeTarget } from "@mcpyard/config/clients";
import { didYouMean, resolveHost } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import { listRules } from "@mcpyard/policy";
import type { Finding } from "../report.js";
import type { ClientServer } from "./client-files.js";

/** One tool that something names. */
interface Mention {
  readonly tool: string;
  readonly by: string;
  readonly source: string;
}

/** Returns what finds, for a server that has just listed, the rules that name a tool which it does not have. */
export function staleRuleFinder(
  yard: Yard,
  project: Project,
  clients: Map<string, ClientServer[]> | undefined,
) {
  const claude = clients ? claudeRules(resolveHost(yard.options), project) : [];
  const clientServers = [...(clients?.values() ?? [])].flat();
  return (connection: Connection): Finding[] => {
    const { name, server } = connection;
    const { tools = [], notes } = yard.oversight.of(connection)?.listed ?? connection.catalogue;
    const known = [...tools.map((tool) => tool.name), ...notes.map((note) => note.tool)];
    const spellings = new Set([...known, ...known.map(legalName)]);
    const prefixes = [`mcp__${legalName(name)}__`, `mcp__yard__${name}__`];
    const entries = [
      server,
      ...clientServers.filter(({ definition }) => bridgeTarget(definition)?.name === name),
    ];
    const mentions: Mention[] = [
      ...claude.flatMap(({ rule, verdict, source }) =>
        prefixes
          .filter((prefix) => rule.startsWith(prefix))
          .map((prefix) => ({
            tool: rule.slice(prefix.length).replace(/\(.*/s, ""),
            by: `Claude Code's "${verdict}" rule`,
            source,
          })),
      ),
      ...listRules(yard.oversight.policy.layers, name)
        .filter((rule) => rule.server === name)
        .map(({ tool, verdict, source }) => ({ tool, by: `the "${verdict}" rule`, source })),
      ...entries.flatMap(({ definition, source }) =>
        (["includeTools", "excludeTools"] as const).flatMap((key) =>
          (definition[key] ?? []).map((tool) => ({ tool, by: `"${key}"`, source })),
        ),
      ),
    ];
    const reported = new Set<string>();
    return mentions
      .filter(({ tool }) => !/^$|^[@!]|[*?[{(]/.test(tool) && !spellings.has(tool))
      .filter(({ tool }) => !reported.has(tool) && reported.add(tool))
      .map(({ tool, by, source }) => ({
        kind: "stale-rule",
        severity: "warning",
        source,
        line: undefined,
        message: `has no tool "${tool}", which ${by} names`,
        fix: `${didYouMean(tool, known) ?? "If the tool was renamed, the rule no longer covers it."} Correct the name, or remove it.`,
      }));
  };
}
