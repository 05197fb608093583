import { requestReconnect } from "@mcpyard/client";
import { printable } from "@mcpyard/core";
import { loadServers, requireApproved } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command.argument("<server>").action(async (name: string) => {
    requireApproved(loadServers(cli), name);
    await requestReconnect(name, cli);
    print(printable(`Asked this project's running gateways to restart "${name}"`));
  });
  addExamples(command, "reconnect github");
}
