import { type PinPlan, planPin } from "@mcpyard/client/oversight";
import { counted, printable, YardError } from "@mcpyard/core";
import { readPins } from "@mcpyard/policy";
import { loadServers } from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples, usageError } from "../../command.js";
import { note, print, reportError } from "../../terminal/output.js";
import { canAsk, confirm } from "../../terminal/prompt.js";
import { withSpinner } from "../../terminal/spinner.js";
import { paint } from "../../terminal/style.js";
import { warnOfGaps } from "./reach.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("[server]")
    .option("--latest", "move an npx or uvx package to its newest version")
    .option("-y, --yes", "accept whatever has changed, without asking")
    .option("--check", "change nothing, and exit with 1 if a pinned server has changed")
    .action(async (name: string | undefined, flags: { latest?: boolean; yes?: boolean; check?: boolean }) => {
      if (flags.check && (flags.latest || flags.yes))
        throw usageError("--check changes nothing, so it takes no other option");
      if (flags.check) return check(name, cli);
      if (name === undefined) throw usageError("Name the server to pin, or give --check");
      const plan = await withSpinner(`Starting ${name}`, () =>
        planPin(name, { ...cli, latest: flags.latest }),
      );
      if (plan.floating) cli.logger.warn(`Its version is not fixed, because ${plan.floating}`);
      if (plan.wasPinned) {
        if (!printChanges(plan)) return print(printable(`"${name}" is as it was pinned`));
        if (!flags.yes) await askPerson();
      }
      await plan.apply();
      const at = plan.version ? ` at ${plan.version.to}` : "";
      print(printable(`Pinned "${name}"${at}, with ${counted(plan.toolCount, "tool")}, in ${plan.file}`));
      warnOfGaps(name, { isForProject: false }, cli);
    });
  addExamples(command, "pin github", "pin github --latest", "pin --check");
}

/** Returns whether there are any. */
function printChanges({ version, drift }: PinPlan): boolean {
  const lines = [
    ...(version ? ["Changed package", `- ${version.from}`, `+ ${version.to}`].map(printable) : []),
    ...drift.lines,
  ];
  for (const line of lines) print(paint(line[0] === "-" ? "red" : line[0] === "+" ? "green" : "bold", line));
  return lines.length > 0;
}

async function askPerson(): Promise<void> {
  if (!canAsk())
    throw new YardError("NO_TERMINAL", "Not accepted: there is no terminal to ask on", {
      hint: "Pass --yes to accept the changes.",
    });
  if (!(await confirm("Accept these changes?")))
    throw new YardError("CANCELLED", "Not accepted, so the old pin stays");
}

async function check(only: string | undefined, cli: Cli): Promise<void> {
  const pins = readPins(cli);
  const pinned = loadServers(cli).statuses.flatMap(({ state, entry }) => {
    const { pin, problem } = pins.find(entry);
    return (pin || problem) && (state === "enabled" || state === "pending" || state === "invalid")
      ? entry.name
      : [];
  });
  const names = only === undefined ? [...new Set(pinned)] : [only];
  if (names.length === 0) note("No server is pinned.");
  for (const name of names) {
    try {
      const plan = await withSpinner(`Starting ${name}`, () => planPin(name, { ...cli, asWritten: true }));
      const verdict = !plan.wasPinned
        ? "is not pinned"
        : plan.drift.lines.length > 0
          ? "has changed"
          : undefined;
      print(printable(`"${name}" ${verdict ?? "is as it was pinned"}`));
      if (!verdict) continue;
      if (plan.wasPinned) printChanges(plan);
      note(`Review and pin it with: ${commandFor("pin", name)}`);
    } catch (error) {
      reportError(error);
    }
    process.exitCode = 1;
  }
}
