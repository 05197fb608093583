import { definitionReferences, storedSecretsOf } from "@mcpyard/config";
import {
  type ClientName,
  type ClientPlace,
  clientFormat,
  codeFromFolder,
  toClientEntry,
} from "@mcpyard/config/clients";
import type { Host } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";

/** What a client would drop of an entry, so that only a bridge gives it the same server. Each finishes "cannot apply its…". */
export function bridgeNeeds(
  server: ApprovedServer,
  client: ClientName,
  place: ClientPlace,
  host: Host,
): string[] {
  const { definition, scope, source, projectRoot, isVisitor } = server;
  // A synced entry is its client's own, and so are its filters.
  if (scope === "claude" && source === place.file) return [];
  const format = clientFormat(client);
  const lostOf = (entry: typeof definition) =>
    toClientEntry(client, entry, { ...host, projectRoot }).losses.map(({ path }) => path);
  const references = definitionReferences(definition);
  const { includeTools, excludeTools } = definition;
  const filters = { type: "stdio" as const, command: "any", args: [], env: {}, includeTools, excludeTools };
  const needs: Record<string, unknown> = {
    "tool filter":
      (includeTools || excludeTools?.length) &&
      (lostOf(filters).length > 0 || format.ignoresFilters?.(place.file)),
    "stored secret": references.some(({ kind }) => kind === "secret"),
    certificates: definition.type !== "stdio" && definition.tls,
  };

  // These restrict nothing. So a teammate's file gets the entry and a warning, as does one that a bridge cannot find.
  if (place.scope !== "project" && scope !== "cli" && scope !== "host") {
    const lost = lostOf(definition);
    const changed = references.filter(({ path }) => lost.includes(path.join(".")));
    const passesVariables = format.syntax.env || format.serverEnv === "named";
    needs["stored secret"] ||= storedSecretsOf(server, host).length > 0;
    needs["working folder"] =
      lost.includes("cwd") ||
      (isVisitor &&
        !format.hasNoProject &&
        changed.some(({ name }) => /^(workspaceFolder|CLAUDE_PROJECT_DIR)/.test(name)));
    needs.envFile = lost.includes("envFile");
    needs["variable's default"] = passesVariables && changed.some(({ fallback }) => fallback?.length);
    needs["guard against a repository's code"] = isVisitor && codeFromFolder(definition, host.home);
  }
  return Object.keys(needs).filter((need) => needs[need]);
}
