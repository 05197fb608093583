import { explainError, printable, YardError } from "@mcpyard/core";
import { approveServer, loadServers, type Review, reviewServer, unavailableError } from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";
import { canAsk, confirm } from "../../terminal/prompt.js";
import { paint } from "../../terminal/style.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("<server>")
    .option("-y, --yes", "approve whatever the entry holds now, without asking")
    .option("--digest <digest>", "approve only the definition with this digest (see get)")
    .action(async (name: string, flags: { yes?: boolean; digest?: string }) => {
      const list = loadServers(cli);
      const review = reviewServer(name, { ...cli, list });
      const mustAsk = !review.isApproved && !flags.yes && flags.digest === undefined;
      if (mustAsk) await askPerson(name, review);
      // The entry may have changed while the person was reading it.
      const status = await approveServer(
        name,
        flags.digest ?? review.digest,
        mustAsk ? cli : { ...cli, list },
      );
      print(
        printable(
          review.isApproved ? `"${name}" is already approved` : `Approved "${name}" for this project`,
        ),
      );
      if (status.state !== "enabled") cli.logger.warn(explainError(unavailableError(status), cli.app));
    });
  addExamples(command, "approve corp", "approve corp --digest 9f2c…");
}

async function askPerson(name: string, { lines, diff, digest }: Review): Promise<void> {
  const changes = diff.map((line) => paint(line.startsWith("-") ? "red" : "green", line, process.stderr));
  const shown = [...lines, ...(changes.length > 0 ? ["", "Changed since you approved it:", ...changes] : [])];
  process.stderr.write(`${shown.join("\n")}\n\n`);
  if (!canAsk()) {
    throw new YardError("NO_TERMINAL", "Not approved: there is no terminal to ask on", {
      hint: `Pass --yes, or approve exactly this definition with: ${commandFor("approve", name, { digest })}`,
    });
  }
  if (!(await confirm("Let this server run in this project?")))
    throw new YardError("CANCELLED", "Not approved");
}
