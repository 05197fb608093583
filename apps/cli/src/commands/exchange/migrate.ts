import { CLIENTS, type ClientName, clientTitle } from "@mcpyard/config/clients";
import { counted, printable } from "@mcpyard/core";
import {
  type FilePlan,
  ownProgram,
  type PlannedServer,
  planMigration,
  undoMigration,
} from "@mcpyard/exchange";
import { Argument, type Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples, usageError } from "../../command.js";
import { note, print } from "../../terminal/output.js";
import { reportProblems } from "../../terminal/problems.js";
import { canAsk, confirm } from "../../terminal/prompt.js";
import { printTable } from "../../terminal/table.js";

interface Flags {
  undo?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export function define(command: Command, cli: Cli): void {
  command
    .addArgument(
      new Argument("[clients...]", "only these; by default, every one that is found").choices(CLIENTS),
    )
    .option("--dry-run", "show the plan, and write nothing")
    .option("-y, --yes", "do not ask")
    .option("--undo", "put the clients' own entries back")
    .action((named: ClientName[], flags: Flags) =>
      (flags.undo ? undo : migrate)(named.length > 0 ? named : undefined, flags, cli),
    );
  addExamples(command, "migrate", "migrate claude codex --dry-run", "migrate --undo");
}

const isChange = ({ action }: PlannedServer) => action !== "done" && action !== "leave";

async function migrate(clients: ClientName[] | undefined, { dryRun, yes }: Flags, cli: Cli): Promise<void> {
  const program = ownProgram(cli);
  if (!dryRun && program.some((word) => /[/\\](_npx|dlx)[/\\]/.test(word)))
    throw usageError(
      "This copy of mcpyard is temporary, and every server would stop with it",
      "Install mcpyard first.",
    );
  const { plans, problems } = await planMigration({ ...cli, clients, program });
  if (plans.length === 0 && problems.length === 0) note("No client has a server of its own to migrate.");
  const applied: FilePlan[] = [];
  for (const plan of plans) {
    showPlan(plan);
    const changes = plan.servers.filter(isChange).length;
    if (changes === 0 || dryRun || !(yes || canAsk())) continue;
    if (
      !yes &&
      !(await confirm(`Put ${counted(changes, "server")} of ${clientTitle(plan.client)} behind mcpyard?`))
    )
      continue;
    const result = await plan.apply();
    problems.push(...result.problems);
    if (result.problems.length === 0) applied.push(plan);
  }
  reportProblems(problems, cli);
  if (dryRun) return note("Nothing was written.");
  if (!yes && !canAsk() && plans.some(({ servers }) => servers.some(isChange)))
    throw usageError("Nothing was written, since there is no terminal to ask on", "To go ahead, use --yes.");
  if (applied.length > 0) showNextSteps(applied);
}

function showPlan({ client, file, servers, addsSetting }: FilePlan): void {
  print(`${clientTitle(client)}: ${printable(file)}`);
  const hasLocal = servers.some(({ folder }) => folder);
  printTable(
    ["NAME", ...(hasLocal ? ["PROJECT"] : []), "PLAN"],
    servers.map((server) => [server.name, ...(hasLocal ? [server.folder ?? "all"] : []), describe(server)]),
  );
  for (const { name, notes } of servers)
    for (const { path, reason } of notes)
      print(printable([`  "${name}"`, path, reason].filter(Boolean).join(": ")));
  if (addsSetting) print(`  ${addsSetting} is set, so that a turn waits for the bridges`);
  print("");
}

function describe({ name, action, ownName, secrets }: PlannedServer): string {
  const stored = secrets.length > 0 ? `; store ${secrets.join(", ")}` : "";
  return {
    move: `move to mcpyard${ownName === name ? "" : ` as "${ownName}"`}${stored}`,
    merge: `use mcpyard's equal "${ownName}"`,
    repair: "bring its bridge up to date",
    done: "goes through mcpyard already",
    leave: "leave as it is",
  }[action];
}

function showNextSteps(applied: readonly FilePlan[]): void {
  print(
    `Migrated. Restart ${[...new Set(applied.map(({ client }) => clientTitle(client)))].join(", ")} to use the bridges.`,
  );
  for (const { mayNeedSignIn, ownName = "", folder } of applied.flatMap(({ servers }) => servers)) {
    const where = folder ? ` in ${printable(folder)}` : "";
    if (mayNeedSignIn)
      print(`If "${printable(ownName)}" needs a sign-in, run${where}: ${commandFor("login", ownName)}`);
  }
  print("To go back, run: mcpyard migrate --undo");
}

async function undo(clients: ClientName[] | undefined, { dryRun }: Flags, cli: Cli): Promise<void> {
  const { servers, problems } = await undoMigration({ ...cli, clients, dryRun });
  const results = {
    restored: "restored",
    left: "left: no longer a bridge",
    bridged: "left: an exported bridge, which still needs mcpyard",
  };
  if (servers.length > 0)
    printTable(
      ["NAME", "RESULT", "FILE"],
      servers.map(({ name, result, file }) => [name, results[result], file]),
    );
  else if (problems.length === 0) note("There is no migration to undo.");
  for (const { client, name, loses, changedSecrets } of servers) {
    const warn = (text: string) => cli.logger.warn(printable(`"${name}": ${text}`));
    if (loses.length > 0) warn(`${clientTitle(client)} starts it itself, without its ${loses.join(" and ")}`);
    for (const secret of changedSecrets)
      warn(`the secret ${secret} has changed since, and ${clientTitle(client)} gets the old one back`);
  }
  reportProblems(problems, cli);
  if (dryRun) note("Nothing was written.");
  else if (servers.length > 0)
    note("mcpyard keeps its own copies of these servers, and their stored secrets.");
}
