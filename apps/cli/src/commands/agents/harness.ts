import { harnessDescription } from "@mcpyard/launcher";
import { createHarnessServer } from "@mcpyard/server-harness";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { addServingOptions, type ServingFlags, serve } from "../serve/serving.js";
import { hostServers, launchOptions } from "./launch-options.js";

interface Flags extends ServingFlags {
  maxSessions: number;
  maxLiveSessions: number;
  maxDepth: number;
  includeProfile?: string[];
  excludeProfile?: string[];
  notifyOnComplete: boolean;
}

export function define(command: Command, cli: Cli): void {
  addServingOptions(command, harnessDescription).action((flags: Flags) => {
    const { maxSessions, maxLiveSessions, maxDepth, notifyOnComplete } = flags;
    const limits = { maxSessions, maxLiveSessions, maxDepth, notifyOnComplete };
    const offered = { includeProfiles: flags.includeProfile, excludeProfiles: flags.excludeProfile };
    return serve(
      createHarnessServer({
        ...launchOptions(cli),
        ...limits,
        ...offered,
        // A turn always needs its servers.
        hostServers: (plan) => hostServers(plan, { preloadAfterMs: 0 }),
      }),
      flags,
      cli,
    );
  });
  addExamples(
    command,
    "harness --include-profile 'review-*'",
    "harness --transport http --listen 127.0.0.1:7779 --token-file ~/.config/mcpyard/mcp-token",
  );
}
