import { formatProblem } from "@mcpyard/config";
import type { ClientName } from "@mcpyard/config/clients";
import { printable, printableLines } from "@mcpyard/core";
import { type ExportedServer, exportText, exportToFiles, ownProgram } from "@mcpyard/exchange";
import { assertNamedConfigsRead, loadServers, requireApproved } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, usageError } from "../../command.js";
import { note, print } from "../../terminal/output.js";
import { printTable } from "../../terminal/table.js";
import { scopeOption } from "../configure/scope-option.js";
import { clientArgument, reportLosses } from "./outcomes.js";

interface Flags {
  write?: boolean;
  gateway?: boolean;
  scope?: "user" | "project";
  force?: boolean;
}

export function define(command: Command, cli: Cli): void {
  command
    .addArgument(clientArgument())
    .argument("[servers...]", "only these")
    .option("--write", "edit the client's file, and keep all else in it")
    .option("--gateway", "give one entry, for the gateway to every server")
    .addOption(scopeOption("which of the client's files it is all for", ["user", "project"]))
    .option("--force", "replace the client's own entries that have the same name")
    .action((client: ClientName, names: string[], flags: Flags) => run(client, names, flags, cli));
  addExamples(
    command,
    "export cursor",
    "export codex github --write",
    "export claude-desktop --gateway --write",
  );
}

async function run(client: ClientName, names: string[], flags: Flags, cli: Cli): Promise<void> {
  if (flags.gateway && (names.length > 0 || cli.mcpConfig.length > 0 || cli.strictMcpConfig))
    throw usageError("--gateway stands for all configured servers, so it takes no names and no --mcp-config");
  const list = loadServers(cli);
  assertNamedConfigsRead(list);
  for (const problem of list.problems) cli.logger.warn(formatProblem(problem));
  const servers =
    names.length > 0 ? [...new Set(names)].map((name) => requireApproved(list, name)) : list.approved;
  const program = ownProgram(cli);
  const options = { ...cli, ...flags, program, gateway: flags.gateway ? program : undefined };

  let outcomes: ExportedServer[];
  if (flags.write) {
    outcomes = await exportToFiles(client, servers, options);
    const rows = outcomes.map(({ name, result, file = "" }) => [name, result, file]);
    if (rows.length > 0) printTable(["NAME", "RESULT", "FILE"], rows);
  } else {
    const { text, servers: printed } = exportText(client, servers, options);
    print(printableLines(text.trimEnd()));
    outcomes = printed;
  }
  reportLosses(outcomes, names, cli);
  if (flags.gateway) return;
  for (const { state, entry } of names.length > 0 ? [] : list.statuses) {
    if (state !== "enabled" && state !== "shadowed")
      note(printable(`"${entry.name}" is ${state}, so it was left out.`));
  }
  if (servers.length === 0) note("There is no approved server to export.");
  if (outcomes.some(({ result }) => result === "skipped"))
    note(`Any server can reach it through the gateway: mcpyard export ${client} --gateway`);
}
