import { formatProblem, type HostSource, type Scope } from "@mcpyard/config";
import {
  didYouMean,
  type ErrorCode,
  joinLines,
  printable,
  YardError,
  type YardErrorOptions,
} from "@mcpyard/core";
import type { ApprovedServer } from "./approved-server.js";
import type { ServerList, ServerStatus } from "./load-servers.js";

/** The entry that a name stands for: the one in force, else the highest. Throws `SERVER_UNKNOWN`. */
export function findServer(list: ServerList, name: string, scope?: Scope): ServerStatus {
  const inScope = list.statuses.filter(({ entry }) => !scope || entry.scope === scope);
  const named = inScope.filter(({ entry }) => entry.name === name);
  const holder = named.find((status) => status.state === "shadowed")?.by;
  const found =
    named.find(({ state, entry }) => state === "enabled" || state === "disabled" || entry === holder) ??
    named[0];
  if (found) return found;
  assertNamedConfigsRead(list);
  const suggestion = didYouMean(
    name,
    inScope.map(({ entry }) => entry.name),
  );
  throw new YardError(
    "SERVER_UNKNOWN",
    `No server named "${printable(name)}"${scope ? ` in ${scope} scope` : ""}`,
    {
      hint: joinLines(suggestion, ...list.problems.map((problem) => `Not read: ${formatProblem(problem)}`)),
      remedy: suggestion ? undefined : { action: "list" },
    },
  );
}

/** Other files are found, but those of `mcpConfig` were asked for. Throws `CONFIG_INVALID` if one is broken. */
export function assertNamedConfigsRead({ problems }: ServerList): void {
  const broken = problems.find(({ scope, isStale }) => scope === "cli" && !isStale);
  if (broken) throw new YardError("CONFIG_INVALID", formatProblem(broken));
}

/** A host's own entries are its code. Throws `SERVER_INVALID` for a mistake in one. */
export function assertSourcesValid({ statuses }: ServerList, sources: readonly HostSource[] = []): void {
  const isOwn = (name: string) => sources.some((source) => source.name === name && !source.skipInvalid);
  for (const { entry } of statuses) {
    if (entry.scope !== "host" || entry.problem?.severity !== "error" || !isOwn(entry.source)) continue;
    throw new YardError(
      "SERVER_INVALID",
      `"${printable(entry.name)}" cannot be used: ${formatProblem(entry.problem)}`,
      { hint: "Fix the entry. If others wrote it, give its source `skipInvalid: true`." },
    );
  }
}

/** The server of that name, if it may run. Otherwise throws an error that says how to get there. */
export function requireApproved(list: ServerList, name: string): ApprovedServer {
  const server = list.approved.find((candidate) => candidate.name === name);
  if (server) return server;
  const error = unavailableError(findServer(list, name));
  // The usual advice would not work while the decisions cannot be read.
  const cause = list.problems.find(({ source }) => list.stateFiles.includes(source));
  throw cause ? new YardError(error.code, error.message, { hint: formatProblem(cause) }) : error;
}

/** Why an entry cannot run: `SERVER_PENDING`, `_REJECTED`, `_DISABLED`, `_SHADOWED` or `_INVALID`. */
export function unavailableError(status: ServerStatus): YardError {
  const server = status.entry.name;
  const fail = (code: ErrorCode, reason: string, options: YardErrorOptions) =>
    new YardError(code, `"${printable(server)}" ${reason}`, options);
  switch (status.state) {
    case "invalid":
      return fail("SERVER_INVALID", `cannot be used: ${formatProblem(status.entry.problem)}`, {
        hint: "Fix or remove the entry.",
      });
    case "pending":
      return fail("SERVER_PENDING", "comes from this project's .mcp.json and is pending approval", {
        remedy: { action: "approve", server },
      });
    case "rejected":
      return fail("SERVER_REJECTED", "was rejected for this project", {
        remedy: { action: "approve", server },
      });
    case "shadowed":
      return fail("SERVER_SHADOWED", `is shadowed by the ${status.by.scope} entry of that name`, {
        hint: "Remove or rename one of them.",
      });
    default:
      return fail("SERVER_DISABLED", "is disabled", { remedy: { action: "enable", server } });
  }
}
