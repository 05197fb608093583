import { sandboxStatus, widenSandbox } from "@mcpyard/client/oversight";
import type { ServerEntry } from "@mcpyard/config";
import { printable, quietly } from "@mcpyard/core";
import { readPolicy } from "@mcpyard/policy";
import { assertCanConfine } from "@mcpyard/sandbox";
import type { Cli } from "../../cli.js";
import { print } from "../../terminal/output.js";
import { confirm } from "../../terminal/prompt.js";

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
  return status;
}

/** Confines a server that is about to be approved, if `sandbox` says so, or else if the person wants it. */
export async function offerSandbox(
  entry: ServerEntry,
  cli: Cli,
  { sandbox }: { sandbox?: boolean },
): Promise<void> {
  if (entry.definition?.type !== "stdio") {
    if (sandbox)
      cli.logger.warn(`"${entry.name}" does not run on this machine, so there is nothing to confine`);
    return;
  }
  if (!sandbox) {
    const isPossible = quietly(() => assertCanConfine(cli.env) ?? true);
    if (!isPossible || sandboxStatus(entry, readPolicy(cli), cli)) return;
    if (!(await confirm("Confine it, with no network and no view of your home folder?"))) return;
  }
  await widenSandbox(entry, {}, cli);
  printSandbox(entry, cli);
}
