import { listShared, type SharedProcess } from "@mcpyard/client/sharing";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, printJson } from "../../terminal/output.js";
import { printTable } from "../../terminal/table.js";

export function define(command: Command, cli: Cli): void {
  command.option("--json", "print JSON").action(async (flags: { json?: boolean }) => {
    const processes = await listShared(cli);
    if (flags.json) printJson(processes);
    else if (processes.length === 0)
      note("Nothing runs in the background. Share a server with: mcpyard share NAME");
    else printTable(["NAME", "PID", "UP", "CALLERS", "STOPS IN", "FOLDER"], processes.map(row));
  });
  addExamples(command, "ps", "ps --json");
}

function row({ name, pid, startedAt, callers, stopsAt, folder }: SharedProcess): string[] {
  const up = span(Date.now() - Date.parse(startedAt));
  return [
    name,
    `${pid ?? "-"}`,
    up,
    `${callers}`,
    stopsAt ? span(Date.parse(stopsAt) - Date.now()) : "-",
    folder,
  ];
}

function span(ms: number): string {
  const seconds = Math.max(Math.round(ms / 1000), 0);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7_200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3_600)} h`;
}
