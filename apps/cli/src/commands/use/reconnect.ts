import { requestReconnect } from "@mcpyard/client";
import { stopShared } from "@mcpyard/client/sharing";
import { printable } from "@mcpyard/core";
import { loadServers, requireApproved } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command.argument("<server>").action(async (name: string) => {
    const { projectRoot: project } = requireApproved(loadServers(cli), name);
    // First, so that each gateway comes to the new process.
    const stopped = await stopShared({ name, project }, cli);
    if (stopped.length > 0)
      print(printable(`Stopped the shared process of "${name}". Its next use starts another`));
    await requestReconnect(name, cli);
    print(printable(`Asked this project's running gateways to restart "${name}"`));
  });
  addExamples(command, "reconnect github");
}
