import { printable } from "@mcpyard/core";
import { matchesPattern } from "@mcpyard/core/names";
import { listRules, type PolicyReading, readPolicy, type Verdict } from "@mcpyard/policy";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print, printJson } from "../../terminal/output.js";
import { reportProblems } from "../../terminal/problems.js";
import type { Style } from "../../terminal/style.js";
import { printTable } from "../../terminal/table.js";

const STYLES: Record<Verdict, Style> = { allow: "green", ask: "yellow", deny: "red" };

export function define(command: Command, cli: Cli): void {
  command
    .argument("[server]", "only the rules that cover this server")
    .option("--json", "print JSON")
    .action((server: string | undefined, flags: { json?: boolean }) => {
      const reading = readPolicy(cli);
      const rules = listRules([...reading.layers, ...reading.callerLayers], server);
      if (flags.json) printJson(rules);
      else {
        const rows = rules.map(({ server: key, tool, verdict, scope, source, caller, exceptCallers }) => [
          key,
          tool,
          { text: verdict, style: STYLES[verdict] },
          caller === undefined ? scope : [`caller ${caller}`, ...(exceptCallers ?? [])].join(", not "),
          source,
        ]);
        const others = otherLines(reading, server);
        if (rows.length > 0) printTable(["SERVER", "TOOL", "VERDICT", "SCOPE", "SOURCE"], rows);
        for (const line of others) print(printable(line));
        if (rows.length + others.length + reading.problems.length === 0)
          note("No rules, so every tool is allowed. Add one with: mcpyard deny SERVER TOOL");
      }
      reportProblems(reading.problems, cli);
      if (reading.problems.length > 0) note("No call runs until that is corrected.");
    });
  addExamples(command, "rules", "rules github --json");
}

function otherLines({ servers, layers }: PolicyReading, server: string | undefined): string[] {
  const listed = (matchers: object[]) => matchers.flatMap(Object.values).join(", ") || "nothing";
  const sandboxes = layers.flatMap(({ scope, policy }) =>
    Object.entries(policy).flatMap(([key, { sandbox }]) => {
      if (!sandbox || !matchesPattern(key, server ?? key)) return [];
      const lists = Object.entries(sandbox).map(([kind, items]) => `; ${kind} ${items.join(", ")}`);
      return `"${key}" is confined (${scope} scope)${lists.join("")}`;
    }),
  );
  return [
    ...sandboxes,
    ...(servers.allow ? [`The managed policy lets only these servers run: ${listed(servers.allow)}`] : []),
    ...(servers.deny?.length ? [`The managed policy denies these servers: ${listed(servers.deny)}`] : []),
  ];
}
