import { explainError, printable, YardError } from "@mcpyard/core";
import { inheritEnvOf, readPolicy } from "@mcpyard/policy";
import {
  approveServer,
  findServer,
  type GateOptions,
  loadServers,
  type Review,
  reviewServer,
  type ServerList,
  unavailableError,
} from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples, usageError } from "../../command.js";
import { note, print, reportError } from "../../terminal/output.js";
import { reportProblems } from "../../terminal/problems.js";
import { ask, canAsk } from "../../terminal/prompt.js";
import { paint } from "../../terminal/style.js";

interface Flags {
  yes?: boolean;
  digest?: string;
  sandbox?: boolean;
}

const confining = () => import("../oversee/confining.js");

export function define(command: Command, cli: Cli): void {
  command
    .argument("[server...]", "default: each one that is pending")
    .option("-y, --yes", "approve whatever the entry holds now, without asking")
    .option("--digest <digest>", "approve only the definition with this digest (see get)")
    .option("--sandbox", "confine it from its first start (see sandbox)")
    .action(async (given: string[], flags: Flags) => {
      if (flags.digest !== undefined && given.length !== 1)
        throw usageError("--digest takes one server's name");
      const list = loadServers(cli);
      const pending = list.statuses.flatMap(({ state, entry }) => (state === "pending" ? entry.name : []));
      const { layers } = readPolicy(cli);
      // All first, so that a mistyped name approves nothing.
      const reviews = [...new Set(given.length > 0 ? given : pending)].map(
        (name) =>
          [name, reviewServer(name, { ...cli, list, inheritEnv: inheritEnvOf(layers, name) })] as const,
      );
      if (reviews.length === 0) reportNothingPending(list, cli);
      const refused: YardError[] = [];
      for (const [name, review] of reviews) {
        const mustAsk = !review.isApproved && !flags.yes && flags.digest === undefined;
        const { entry } = findServer(list, name, "project");
        const mayOffer =
          mustAsk && !flags.sandbox && canAsk() && (await confining()).couldConfine(entry, cli);
        const answer = mustAsk ? await askPerson(name, review, mayOffer) : "yes";
        if (answer instanceof YardError) {
          refused.push(answer);
          continue;
        }
        // Before the approval, on which a running gateway starts the server.
        if (flags.sandbox || answer === "confined") await (await confining()).confineFirst(entry, cli);
        // The entry may have changed while the person was reading it.
        await approve(name, review, flags, mustAsk ? cli : { ...cli, list });
      }
      for (const refusal of refused.slice(0, -1)) reportError(refusal);
      if (refused.length > 0) throw refused.at(-1);
    });
  addExamples(command, "approve", "approve corp", "approve corp --digest 9f2c…");
}

function reportNothingPending({ problems }: ServerList, cli: Cli): void {
  const unread = problems.filter(({ scope }) => scope === "project");
  reportProblems(unread, cli);
  if (unread.length === 0) print("Nothing is pending approval");
}

async function approve(
  name: string,
  review: Review,
  flags: Flags,
  options: Cli & GateOptions,
): Promise<void> {
  const status = await approveServer(name, flags.digest ?? review.digest, options);
  print(
    printable(review.isApproved ? `"${name}" is already approved` : `Approved "${name}" for this project`),
  );
  if (status.state !== "enabled") options.logger.warn(explainError(unavailableError(status), options.app));
}

/** Resolves to how it is to be approved, or to why it is not. */
async function askPerson(
  name: string,
  { lines, diff, digest }: Review,
  offersSandbox: boolean,
): Promise<"yes" | "confined" | YardError> {
  const changes = diff.map((line) => paint(line.startsWith("-") ? "red" : "green", line, process.stderr));
  const shown = [...lines, ...(changes.length > 0 ? ["", "Changed since you approved it:", ...changes] : [])];
  process.stderr.write(`${shown.join("\n")}\n\n`);
  if (!canAsk()) {
    return new YardError("NO_TERMINAL", "Not approved: there is no terminal to ask on", {
      hint: `Pass --yes, or approve exactly this definition with: ${commandFor("approve", name, { digest })}`,
    });
  }
  if (offersSandbox)
    note("Answer s to run it in a sandbox, with no network and no view of your home folder.");
  const answer = (await ask("Let this server run in this project? [y/N]")).trim();
  if (/^y(es)?$/i.test(answer)) return "yes";
  if (offersSandbox && /^s(andbox)?$/i.test(answer)) return "confined";
  return new YardError("CANCELLED", "Not approved");
}
