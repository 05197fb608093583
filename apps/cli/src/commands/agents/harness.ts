import { HARNESS_DEFAULTS } from "@mcpyard/launcher";
import { createHarnessServer } from "@mcpyard/server-harness";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, collect, wholeNumber } from "../../command.js";
import { addServingOptions, type ServingFlags, serve } from "../serve/serving.js";
import { launchOptions } from "./launch-options.js";

interface Flags extends ServingFlags {
  maxSessions: number;
  maxLiveSessions: number;
  maxDepth: number;
  includeProfile?: string[];
  excludeProfile?: string[];
  notifyOnComplete: boolean;
}

export function define(command: Command, cli: Cli): void {
  const limit = (flag: string, help: string, initial: number) =>
    command.option(`${flag} <n>`, help, wholeNumber(flag, 1), initial);
  limit("--max-sessions", "how many finished sessions to keep", HARNESS_DEFAULTS.maxSessions);
  limit("--max-live-sessions", "how many agents may run at once", HARNESS_DEFAULTS.maxLiveSessions);
  limit("--max-depth", "how deep agents may start agents", HARNESS_DEFAULTS.maxDepth);
  command
    .option("--include-profile <glob>", "offer only these profiles (repeatable)", collect)
    .option("--exclude-profile <glob>", "withhold these profiles (repeatable)", collect)
    .option("--no-notify-on-complete", "send no channel notification when a turn ends");
  addServingOptions(command).action((flags: Flags) => {
    const { maxSessions, maxLiveSessions, maxDepth, notifyOnComplete } = flags;
    const limits = { maxSessions, maxLiveSessions, maxDepth, notifyOnComplete };
    const offered = { includeProfiles: flags.includeProfile, excludeProfiles: flags.excludeProfile };
    return serve(createHarnessServer({ ...launchOptions(cli), ...limits, ...offered }), flags, cli);
  });
  addExamples(
    command,
    "harness --include-profile 'review-*'",
    "harness --transport http --listen 127.0.0.1:7779 --token-file ~/.config/mcpyard/mcp-token",
  );
}
