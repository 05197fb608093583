import { printable, shellQuote } from "@mcpyard/core";
import {
  describeLaunch,
  type LaunchDescription,
  type LaunchPlan,
  planLaunch,
  type RunningAgent,
  startAgent,
} from "@mcpyard/launcher";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, usageError } from "../../command.js";
import { restoreDashes } from "../../lost-dashes.js";
import { print, printJson } from "../../terminal/output.js";
import { hostServers, launchOptions } from "./launch-options.js";

interface Flags {
  dryRun?: boolean;
  json?: boolean;
}

const PASSED_ON = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;

export function define(command: Command, cli: Cli): void {
  command
    .usage("[options] [profile] [-- args...]")
    .argument(
      "[profile]",
      "claude, codex, opencode or one of yours (default: your first, or the first installed)",
    )
    .argument("[args...]", "passed on to the agent")
    .option("--dry-run", "print what would run, with secrets masked")
    .option("--json", "with --dry-run: print JSON")
    .showHelpAfterError("The agent's own options go after --, as in: mcpyard run claude -- --continue")
    .action(async (_profile, _args, { dryRun, json }: Flags) => {
      if (json && !dryRun) throw usageError("--json needs --dry-run", "The agent's own options go after --");
      // The parser drops the "--", which alone tells a profile from the agent's first argument.
      const typed = command.parent?.args ?? [];
      const afterDashes = typed.includes("--") ? typed.length - typed.indexOf("--") - 1 : 0;
      const args = [...command.args];
      const profile = args.length > afterDashes ? args.shift() : undefined;
      const plan = await planLaunch(profile, launchOptions(cli), { args });
      if (!dryRun) return run(plan, cli);
      const description = describeLaunch(plan);
      for (const warning of description.warnings) cli.logger.warn(warning);
      (json ? printJson : printPlan)(description);
    });
  restoreDashes(command, (_, roles) => {
    const unknown = roles.indexOf("unknown");
    return unknown !== -1 && roles.slice(0, unknown).includes("operand") ? unknown : undefined;
  });
  addExamples(command, "run claude", "run codex -- exec 'Summarise this repository'", "run review --dry-run");
}

async function run(plan: LaunchPlan, cli: Cli): Promise<void> {
  const hosted = await hostServers(plan);
  let agent: RunningAgent | undefined;
  const passOn = (signal: NodeJS.Signals) => {
    // The terminal has sent these to the agent too, and a second Ctrl-C often means "quit".
    if (!agent?.sharesTerminal || (signal !== "SIGINT" && signal !== "SIGQUIT")) agent?.child.kill(signal);
  };
  // Before the start, or an early signal would end this process and leave the agent behind.
  for (const signal of PASSED_ON) process.on(signal, passOn);
  const { exitCode, signal } = await (async () => {
    agent = startAgent(hosted.plan, cli);
    return agent.exited;
  })().finally(async () => {
    await hosted.close();
    for (const signal of PASSED_ON) process.off(signal, passOn);
  });
  process.exitCode = exitCode;
  // A shell leaves a loop only if its child died of the Ctrl-C.
  if (signal === "SIGINT") process.kill(process.pid, signal);
}

function printPlan({
  profile,
  provider,
  cwd,
  command,
  args,
  env,
  servers,
  kept,
  switchedOff,
}: LaunchDescription): void {
  const listed = (title: string, names: readonly string[]) =>
    names.length > 0 ? [`${title}: ${names.join(", ")}`] : [];
  const hosted = servers.flatMap(({ name, hostable }) => (hostable && BUILD_WITH_HTTP ? name : []));
  const lines = [
    `Profile: ${profile} (${provider})`,
    `Folder:  ${cwd}`,
    `Servers:${servers.length === 0 ? " none" : ""}`,
    ...servers.flatMap(({ name, entry, allow }) => [
      `  ${name}: ${entry.url ?? [entry.command, entry.args ?? []].flat().join(" ")}`,
      ...(allow.length > 0 ? [`    approved in advance: ${allow.join(", ")}`] : []),
    ]),
    ...listed("Served by run itself, on a loopback port, in place of those commands", hosted),
    ...listed("The agent's own, left as they are", kept),
    ...listed("The agent's own, switched off", switchedOff),
    "Command:",
    ...Object.entries(env).map(([name, value]) => `  ${name}=${value}`),
    `  ${[command, ...args].map(shellQuote).join(" ")}`,
  ];
  print(lines.map(printable).join("\n"));
}
