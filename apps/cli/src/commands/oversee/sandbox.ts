import { resolve } from "node:path";
import { removeSandbox, widenSandbox } from "@mcpyard/client/oversight";
import { expandHome, isInside } from "@mcpyard/core";
import { describeScope } from "@mcpyard/policy";
import { allowsHost } from "@mcpyard/sandbox";
import { findServer, loadServers, unavailableError } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, collect, usageError } from "../../command.js";
import { printSandbox } from "./confining.js";
import { warnOfGaps } from "./reach.js";

interface Flags {
  read?: string[];
  write?: string[];
  net?: string[];
  off?: boolean;
}

export function define(command: Command, cli: Cli): void {
  command
    .argument("<server>")
    .option("--read <dir>", "also let it read this folder or file; can be given more than once", collect)
    .option("--write <dir>", "also let it read and write this one", collect)
    .option("--net <host>", "also let it reach HOST, HOST:PORT or '*.DOMAIN'", collect)
    .option("--off", "stop confining it, and forget what it was allowed")
    .action(async (name: string, { off, read = [], write = [], net = [] }: Flags) => {
      if (off && read.length + write.length + net.length > 0)
        throw usageError("--off takes no --read, --write or --net");
      const found = findServer(loadServers(cli), name);
      if (found.state === "invalid" && !off) throw unavailableError(found);
      if (off) await removeSandbox(name, cli);
      else await widenSandbox(found.entry, { read, write, net }, cli);
      const status = printSandbox(found.entry, cli);
      if (!status) return;
      if (!off) warnOfGaps(name, { isForProject: false }, cli);
      const lacks = (folders: readonly string[]) => (given: string) =>
        !folders.some((folder) => isInside(folder, resolve(cli.cwd, expandHome(given, cli.home))));
      const unmet = [
        ...read.filter(lacks([...status.read, ...status.write])),
        ...write.filter(lacks(status.write)),
        ...net.filter((host) => !allowsHost(status, host)),
      ];
      const layers = status.scopes.map(describeScope).join(" and ");
      if (off) cli.logger.error(`It is still confined, by ${layers}`);
      else if (unmet.length > 0)
        cli.logger.error(`It does not get ${unmet.join(", ")}: ${layers} must each allow that`);
      if (off || unmet.length > 0) process.exitCode = 1;
    });
  addExamples(
    command,
    "sandbox notes",
    "sandbox notes --write ~/notes",
    "sandbox github --net api.github.com",
    "sandbox notes --off",
  );
}
