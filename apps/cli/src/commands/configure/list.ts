import { describeTarget, formatProblem } from "@mcpyard/config";
import { counted } from "@mcpyard/core";
import { loadServers, type ServerList, type ServerStatus, summarizeServer } from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, printJson, reportError } from "../../terminal/output.js";
import { type Cell, printTable } from "../../terminal/table.js";
import { sharedTest } from "../share/which.js";
import { NO_SERVERS } from "../wording.js";
import { accountsOf } from "./accounts.js";
import type { Health } from "./check.js";
import { STATE_STYLES } from "./state-style.js";

const MAX_WARNINGS = 3;

interface Listed {
  status: ServerStatus;
  health: Health | undefined;
  account: string | undefined;
  shared: true | undefined;
}

export function define(command: Command, cli: Cli): void {
  command
    .option("--check", "also connect to each enabled server")
    .option("--json", "print JSON")
    .action(async (flags: { check?: boolean; json?: boolean }) => {
      const list = loadServers(cli);
      const checked = flags.check ? await (await import("./check.js")).checkServers(cli) : undefined;
      const accounts = await accountsOf(list, cli);
      const isShared = await sharedTest(cli);
      const servers = list.statuses.map((status) => ({
        status,
        account: accounts.get(status.entry),
        shared: isShared(status.entry) || undefined,
        health: status.state === "enabled" ? checked?.get(status.entry.name) : undefined,
      }));
      if (flags.json) printJson(servers.map(summary));
      else if (servers.length > 0)
        printTable(["NAME", "SCOPE", "TRANSPORT", "STATE", "TARGET"], servers.map(row));
      else if (list.problems.length === 0) note(NO_SERVERS);
      reportTrouble(list, cli);
      for (const { health } of servers) {
        if (!health?.error) continue;
        reportError(health.error);
        process.exitCode = 1;
      }
      const pending = list.statuses.find(({ state }) => state === "pending");
      if (pending && !flags.json)
        note(`\nReview a pending server with: ${commandFor("approve", pending.entry.name)}`);
    });
  addExamples(command, "list", "list --check --json");
}

function summary({ status, health, account, shared }: Listed) {
  return { ...summarizeServer(status), account, shared, ...health, error: health?.error?.message };
}

function row({ status: { state, entry }, health, account, shared }: Listed): Cell[] {
  const { name, scope, definition, problem } = entry;
  const stateCell = { text: state === "pending" ? "pending approval" : state, style: STATE_STYLES[state] };
  const target = problem
    ? problem.message
    : `${describeTarget(definition)}${account ? ` (as ${account})` : ""}`;
  const transport = shared ? "stdio, shared" : (definition?.type ?? "-");
  return [name, scope, transport, health ? healthCell(health) : stateCell, target];
}

function healthCell({ connection, tools = 0, error }: Health): Cell {
  return error
    ? { text: connection, style: "red" }
    : { text: `connected, ${counted(tools, "tool")}`, style: "green" };
}

function reportTrouble({ problems, statuses }: ServerList, { logger }: Cli): void {
  for (const problem of problems) logger.error(formatProblem(problem));
  const faults = statuses.flatMap(({ entry: { name, problem } }) =>
    problem?.severity === "error" ? { name, problem } : [],
  );
  const warnings = statuses.flatMap(({ entry }) =>
    entry.problem || entry.scope === "claude"
      ? []
      : entry.warnings.map((problem) => ({ name: entry.name, problem })),
  );
  for (const { name, problem } of [...faults, ...warnings.slice(0, MAX_WARNINGS)]) {
    logger.warn(formatProblem({ ...problem, message: `${name}: ${problem.message}` }));
  }
  if (warnings.length > MAX_WARNINGS)
    note(`…and ${warnings.length - MAX_WARNINGS} more. See them all with: mcpyard doctor`);
  // Other files are found, but this one was asked for.
  if (problems.some(({ scope }) => scope === "cli")) process.exitCode = 1;
}
