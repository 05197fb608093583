import { once } from "node:events";
import { type AuditRecord, describeRecord, LogReader, localTime } from "@mcpyard/audit";
import { findProject } from "@mcpyard/config";
import { printable, printableLines } from "@mcpyard/core";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, wholeNumber } from "../../command.js";
import { note } from "../../terminal/output.js";
import { paint } from "../../terminal/style.js";
import { parseSince } from "./since.js";

const USUAL_COUNT = 50;
const MAX_COUNT = 100_000;

interface Flags {
  json?: boolean;
  follow?: boolean;
  since?: Date;
  here?: boolean;
  last?: number;
}

export function define(command: Command, cli: Cli): void {
  command
    .argument("[server]", "only this server")
    .option("--since <when>", "such as 15m, 2h, today, 14:30 or 2027-01-31", (typed) => parseSince(typed))
    .option("--here", "only this project")
    .option(
      "-n, --last <count>",
      `only the last so many (default: ${USUAL_COUNT}, or all with --since or --json)`,
      wholeNumber("--last", 0, MAX_COUNT),
    )
    .option("-f, --follow", "go on printing what happens")
    .option("--json", "print one JSON object a line")
    .action(async (server: string | undefined, { json, follow, since, here, last }: Flags) => {
      const project = here ? findProject(cli.cwd, cli.home).root : undefined;
      const count = last ?? (since || json ? undefined : USUAL_COUNT);
      const reader = new LogReader({ ...cli, server, project, since, last: count });
      const format = json ? asJson : forPerson();
      let isEmpty = true;
      for await (const records of follow ? reader.follow() : reader.batches()) {
        if (records.length === 0) continue;
        isEmpty = false;
        if (!process.stdout.write(records.map(format).join(""))) await once(process.stdout, "drain");
      }
      if (isEmpty && !json) note(`Nothing is logged${server || since || here ? " that fits" : " yet"}.`);
    });
  addExamples(command, "logs --here --since today", "logs github", "logs -f", "logs --json --since 2h");
}

function asJson(record: AuditRecord): string {
  return `${printableLines(JSON.stringify(record))}\n`;
}

/** A heading gives the day and the project whenever either changes, which keeps the lines short. */
function forPerson(): (record: AuditRecord) => string {
  let heading: string | undefined;
  let serverWidth = 10;
  return (record) => {
    const { what, style, summary, details } = describeRecord(record);
    const [time, server] = [localTime(record), printable(`${record.server}`)];
    const [before, place] = [heading, `${time.slice(0, 10)}  ${printable(`${record.project}`)}`];
    heading = place;
    serverWidth = Math.min(Math.max(serverWidth, server.length), 24);
    return [
      ...(before === place ? [] : [`${before ? "\n" : ""}${paint("bold", place)}`]),
      `${time.slice(11)}  ${server.padEnd(serverWidth)}  ${paint(style, what.padEnd(9))}  ${summary}`,
      ...details.map((line) => `${" ".repeat(10)}| ${line}`),
      "",
    ].join("\n");
  };
}
