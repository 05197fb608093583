import { describeTarget, formatProblem } from "@mcpyard/config";
import { commandFor, loadServers, type ServerList, type ServerStatus, summarizeServer } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, printJson } from "../../terminal/output.js";
import { type Cell, printTable } from "../../terminal/table.js";
import { STATE_STYLES } from "./state-style.js";

const MAX_WARNINGS = 3;

export function define(command: Command, cli: Cli): void {
  command.option("--json", "print JSON").action(async (flags: { json?: boolean }) => {
    const list = loadServers(cli);
    const { statuses } = list;
    if (flags.json) printJson(statuses.map(summarizeServer));
    else if (statuses.length > 0)
      printTable(["NAME", "SCOPE", "TRANSPORT", "STATE", "TARGET"], statuses.map(row));
    else if (list.problems.length === 0)
      note("No servers yet. Add one with: mcpyard add NAME -- COMMAND [ARGS…]");
    reportTrouble(list, cli);
    const pending = statuses.find(({ state }) => state === "pending");
    if (pending && !flags.json)
      note(`\nReview a pending server with: ${commandFor("approve", pending.entry.name)}`);
  });
  addExamples(command, "list", "list --json");
}

function row({ state, entry }: ServerStatus): Cell[] {
  const { name, scope, definition, problem } = entry;
  const stateCell = { text: state === "pending" ? "pending approval" : state, style: STATE_STYLES[state] };
  return [
    name,
    scope,
    definition?.type ?? "-",
    stateCell,
    problem ? problem.message : describeTarget(definition),
  ];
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
