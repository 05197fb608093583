import { WRITABLE_SCOPES } from "@mcpyard/config";
import { type ClientName, clientTitle } from "@mcpyard/config/clients";
import { printable } from "@mcpyard/core";
import { type ImportOptions, importServers } from "@mcpyard/exchange";
import { loadServers } from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note } from "../../terminal/output.js";
import { reportProblems } from "../../terminal/problems.js";
import { printTable } from "../../terminal/table.js";
import { scopeOption } from "../configure/scope-option.js";
import { clientArgument, reportLosses } from "./outcomes.js";

type Flags = Pick<ImportOptions, "from" | "scope" | "force" | "dryRun">;

export function define(command: Command, cli: Cli): void {
  command
    .addArgument(clientArgument())
    .argument("[names...]", "only these of its servers")
    .option("--from <file>", "read this file in the client's format, and not its own")
    .addOption(
      scopeOption(
        "where they go; a repository's servers go to project, or to local if git ignores their file",
        WRITABLE_SCOPES,
      ),
    )
    .option("--force", "replace entries that have the same name")
    .option("--dry-run", "show what would be imported, and write nothing")
    .action((client: ClientName, names: string[], flags: Flags) => run(client, names, flags, cli));
  addExamples(
    command,
    "import cursor",
    "import codex github --dry-run",
    "import vscode --from ~/old/mcp.json",
  );
}

async function run(client: ClientName, names: string[], flags: Flags, cli: Cli): Promise<void> {
  const { servers, files, problems } = await importServers(client, { ...cli, ...flags, names });
  const rows = servers.map(({ name, scope, result, source }) => [name, scope, result, source]);
  if (rows.length > 0) printTable(["NAME", "SCOPE", "RESULT", "FROM"], rows);
  else if (problems.length === 0)
    note(
      `${clientTitle(client)} has no servers in:\n${files.map((file) => `  ${printable(file)}`).join("\n")}`,
    );
  reportLosses(servers, names, cli);
  reportProblems(problems, cli);
  if (flags.dryRun) return note("Nothing was written.");

  const shared = new Set(
    servers.flatMap(({ name, scope, result }) => (scope === "project" && result !== "skipped" ? name : [])),
  );
  for (const { state, entry } of shared.size > 0 ? loadServers(cli).statuses : []) {
    if (state === "pending" && shared.has(entry.name))
      note(`Pending until you run: ${commandFor("approve", entry.name)}`);
  }
}
