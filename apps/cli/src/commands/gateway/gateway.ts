import type { ServerEntry } from "@mcpyard/config";
import { createGateway, PERMISSION_MODES, type PermissionMode } from "@mcpyard/server-gateway";
import { type Command, Option } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, collect, wholeNumber } from "../../command.js";
import { removeBundleOf } from "../configure/clean-up.js";
import { addServingOptions, asUsageError, type ServingFlags, serve } from "../serve/serving.js";

interface Flags extends ServingFlags {
  only?: string[];
  exclude?: string[];
  prefix: boolean;
  defer?: boolean;
  permissionMode: PermissionMode;
  maxNameLength?: number;
  autoReconnect?: boolean;
  idleTimeout?: number;
}

export function define(command: Command, cli: Cli): void {
  command
    .option("--only <name>", "serve only this server (repeatable)", collect)
    .option("--exclude <name>", "leave this server out (repeatable)", collect)
    .option("--no-prefix", "with one --only: a plain bridge, with the server's own names and no added tools")
    .option("--defer", "list only alwaysLoad tools; the agent searches for the others")
    .addOption(
      new Option("--permission-mode <mode>", "whether an agent may change servers; default asks you")
        .choices(PERMISSION_MODES)
        .default("default"),
    )
    .option(
      "--max-name-length <n>",
      "shorten longer tool names (default: 50)",
      wholeNumber("--max-name-length", 20, 128),
    )
    .option("--auto-reconnect", "let the next call start a server that has dropped")
    .option(
      "--idle-timeout <seconds>",
      "stop a server that is unused for this long",
      wholeNumber("--idle-timeout", 1, 2_000_000),
    );
  addServingOptions(command).action(async (flags: Flags) => {
    const { only, exclude, prefix, defer, permissionMode, maxNameLength, autoReconnect, idleTimeout } = flags;
    const chosen = { only, exclude, prefix, defer, permissionMode, maxNameLength, autoReconnect };
    const idleTimeoutMs = idleTimeout && idleTimeout * 1_000;
    const onRemoved = (entry: ServerEntry) => removeBundleOf(entry, cli);
    await serve(
      await asUsageError(() => createGateway({ ...cli, ...chosen, idleTimeoutMs, onRemoved })),
      flags,
      cli,
    );
  });
  addExamples(
    command,
    "gateway",
    "gateway --defer",
    "gateway --only notion --no-prefix",
    "gateway --transport http --listen 127.0.0.1:7700 --token-file ~/.mcpyard-token",
  );
}
