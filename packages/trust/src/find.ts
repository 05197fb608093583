import { formatProblem, type Scope } from "@mcpyard/config";
import { didYouMean, printable, shellQuote, YardError } from "@mcpyard/core";
import type { ApprovedServer } from "./approved-server.js";
import type { ServerList, ServerStatus } from "./load-servers.js";

/** The entry that a name stands for: the one in force, else the highest. Throws `SERVER_UNKNOWN`. */
export function findServer(list: ServerList, name: string, scope?: Scope): ServerStatus {
  const inScope = list.statuses.filter(({ entry }) => !scope || entry.scope === scope);
  const named = inScope.filter(({ entry }) => entry.name === name);
  const found = named.find(({ state }) => state === "enabled" || state === "disabled") ?? named[0];
  if (found) return found;
  const hints = [
    didYouMean(
      name,
      inScope.map(({ entry }) => entry.name),
    ) ?? "See the servers with: mcpyard list",
    ...list.problems.map((problem) => `Not read: ${formatProblem(problem)}`),
  ];
  throw new YardError(
    "SERVER_UNKNOWN",
    `No server named "${printable(name)}"${scope ? ` in ${scope} scope` : ""}`,
    {
      hint: hints.join("\n"),
    },
  );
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
  const { name } = status.entry;
  const fail = (reason: string, hint: string) =>
    new YardError(`SERVER_${status.state.toUpperCase()}`, `"${printable(name)}" ${reason}`, { hint });
  switch (status.state) {
    case "invalid":
      return fail(`cannot be used: ${formatProblem(status.entry.problem)}`, "Fix the entry.");
    case "pending":
      return fail(
        "comes from this project's .mcp.json and is pending approval",
        `Review it with: ${commandFor("approve", name)}`,
      );
    case "rejected":
      return fail("was rejected for this project", `To review it again: ${commandFor("approve", name)}`);
    case "shadowed":
      return fail(
        `is shadowed by the ${status.by.scope} entry of that name`,
        "Remove or rename one of them.",
      );
    default:
      return fail("is disabled", `Turn it on with: ${commandFor("enable", name)}`);
  }
}

/** A command line to suggest, safe to paste whatever the name holds. */
export function commandFor(command: string, name: string): string {
  return `mcpyard ${command} ${name.startsWith("-") ? "-- " : ""}${printable(shellQuote(name))}`;
}
