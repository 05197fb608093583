import type { Connection, ListOptions, Yard } from "@mcpyard/client";
import { formatProblem } from "@mcpyard/config";
import { counted } from "@mcpyard/core";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { note, printJson, reportError } from "../../terminal/output.js";
import { withSpinner } from "../../terminal/spinner.js";
import { printTable } from "../../terminal/table.js";
import { NO_SERVERS } from "../wording.js";
import { withYard } from "./with-yard.js";

export interface ListingFlags {
  refresh?: boolean;
  json?: boolean;
}

/** What differs between `tools`, `resources` and `prompts`. */
export interface Listing<Item extends { server: string }> {
  noun: string;
  list(yard: Yard, options: ListOptions): Promise<Item[]>;
  /** The columns after the server's. */
  header: string[];
  row(item: Item): string[];
  /** Says more about a server that was asked for by name. */
  explain?(yard: Yard, server: string): void;
}

export function addListingOptions(command: Command): Command {
  return command
    .argument("[server]", "ask only this server; without it, cached catalogues are used")
    .option("--refresh", "ask every server, even those with a cached catalogue")
    .option("--json", "print JSON");
}

export function printListing<Item extends { server: string }>(
  listing: Listing<Item>,
  cli: Cli,
  server: string | undefined,
  flags: ListingFlags,
): Promise<void> {
  // Each server stops once it has listed, so that hundreds never run together.
  return withYard({ ...cli, idleTimeoutMs: 0 }, server, async (yard) => {
    const failures = new Map<string, Error>();
    const onError = (error: Error, { name }: Connection) => void failures.set(name, error);
    const refresh = flags.refresh || server !== undefined;
    const listed = await withSpinner(`Starting ${server ?? "servers"}`, (relabel) => {
      const starting = new Set<string>();
      yard.on("state", ({ name, state }) => {
        if (state === "connecting") starting.add(name);
        else starting.delete(name);
        if (starting.size > 0) relabel(`Starting ${[...starting].join(", ")}`);
      });
      return listing.list(yard, { server, refresh, onError });
    });
    if (server !== undefined && failures.has(server)) throw failures.get(server);
    const items = listed.filter((item) => !failures.has(item.server));

    if (flags.json) printJson(items);
    else if (items.length === 0 && failures.size === 0) note(nothingFound(yard, listing.noun));
    else if (items.length > 0) {
      const lead = (text: string) => (server === undefined ? [text] : []);
      const rows = items.map((item) => [...lead(item.server), ...listing.row(item)]);
      printTable([...lead("SERVER"), ...listing.header], rows);
    }
    if (server === undefined) reportLeftOut(yard, cli);
    else listing.explain?.(yard, server);
    for (const error of failures.values()) reportError(error);
    if (failures.size > 0) process.exitCode = 1;
  });
}

function nothingFound(yard: Yard, noun: string): string {
  return yard.servers.statuses.length > 0 ? `No ${noun}.` : NO_SERVERS;
}

function reportLeftOut(yard: Yard, { logger }: Cli): void {
  const { problems, statuses } = yard.servers;
  for (const problem of problems) logger.warn(formatProblem(problem));
  if (yard.oversight.error) throw yard.oversight.error;
  for (const { state, entry } of statuses) {
    const { name, problem } = entry;
    if (state === "pending")
      note(`"${name}" is pending approval. Review it with: ${commandFor("approve", name)}`);
    if (problem?.severity === "error")
      logger.warn(formatProblem({ ...problem, message: `${name}: ${problem.message}` }));
  }
  const times = yard
    .connections()
    .flatMap(({ details, error, catalogue }) => (details || error ? [] : (catalogue.listedAt ?? [])));
  if (times.length === 0) return;
  const age = describeAge(Date.now() - times.reduce((oldest, time) => Math.min(oldest, time)));
  note(
    `${counted(times.length, "cached catalogue")}, ${times.length > 1 ? "up to " : ""}${age} old. Ask again with --refresh.`,
  );
}

function describeAge(ms: number): string {
  const units = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };
  const [unit, length] = Object.entries(units).find(([, size]) => ms >= size) ?? ["second", 1_000];
  return counted(Math.max(Math.floor(ms / length), 1), unit);
}
