import { sandboxStatus, widenSandbox } from "@mcpyard/client/oversight";
import type { ServerEntry } from "@mcpyard/config";
import { printable, quietly } from "@mcpyard/core";
import { readPolicy } from "@mcpyard/policy";
import { assertCanConfine } from "@mcpyard/sandbox";
import type { Cli } from "../../cli.js";
import { print } from "../../terminal/output.js";

/** Says what a server gets now. Returns that, or `undefined` if it is not confined. */
export function printSandbox(entry: ServerEntry, cli: Cli) {
  const status = sandboxStatus(entry, readPolicy(cli), cli);
  const lines = status
    ? [
        `"${entry.name}" is confined (${status.scopes.join(" and ")} scope)`,
        `  Reads    ${["the system", "its program", "the project", ...status.read].join(", ")}`,
        `  Writes   ${[status.privateFolder, ...status.write].join(", ")}`,
        `  Reaches  ${status.net.join(", ") || "no host"}`,
      ]
    : [`"${entry.name}" is not confined`];
  print(lines.map(printable).join("\n"));
  for (const warning of status?.warnings ?? []) cli.logger.warn(warning);
  return status;
}

/** Whether a sandbox is worth offering: the server could have one here, and has none. */
export function couldConfine(entry: ServerEntry, cli: Cli): boolean {
  if (entry.definition?.type !== "stdio") return false;
  return Boolean(quietly(() => assertCanConfine(cli.env) ?? !sandboxStatus(entry, readPolicy(cli), cli)));
}

/** Confines a server that is about to be approved. */
export async function confineFirst(entry: ServerEntry, cli: Cli): Promise<void> {
  if (entry.definition?.type !== "stdio")
    return cli.logger.warn(`"${entry.name}" does not run on this machine, so there is nothing to confine`);
  await widenSandbox(entry, {}, cli);
  printSandbox(entry, cli);
}
