import { shareEntry } from "@mcpyard/client/sharing";
import { printable } from "@mcpyard/core";
import { findServer, loadServers, unavailableError } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print } from "../../terminal/output.js";
import { followInBridges } from "../exchange/bridges.js";
import { warnOfGaps } from "../oversee/reach.js";

export function define(command: Command, cli: Cli): void {
  command.argument("<server>").action(async (name: string) => {
    const status = findServer(loadServers(cli), name);
    if (status.state === "invalid") throw unavailableError(status);
    const holdsHere = await shareEntry(status.entry, cli);
    print(printable(`Shared "${name}": one process serves your commands and agents, and keeps its state`));
    if (holdsHere) note("It starts at its next use. See it with: mcpyard ps");
    else cli.logger.warn('This does not hold here, where a policy gives it "share": false');
    await followInBridges(name, cli);
    warnOfGaps(name, { isForProject: false }, cli);
  });
  addExamples(command, "share browser");
}
