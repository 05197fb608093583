import { createGateway, type PermissionMode } from "@mcpyard/server-gateway";
import { gatewayDescription } from "@mcpyard/server-gateway/description";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";

import { addServingOptions, asUsageError, type ServingFlags, serve } from "../serve/serving.js";

interface Flags extends ServingFlags {
  only?: string[];
  exclude?: string[];
  prefix: boolean;
  defer?: boolean;
  permissionMode?: PermissionMode;
  maxNameLength?: number;
  autoReconnect?: boolean;
  idleTimeout?: number;
}

export function define(command: Command, cli: Cli): void {
  addServingOptions(command, gatewayDescription).action(async (flags: Flags) => {
    const { only, exclude, prefix, defer, permissionMode, maxNameLength, autoReconnect, idleTimeout } = flags;
    const chosen = { only, exclude, prefix, defer, permissionMode, maxNameLength, autoReconnect };
    const idleTimeoutMs = idleTimeout && idleTimeout * 1_000;

    await serve(await asUsageError(() => createGateway({ ...cli, ...chosen, idleTimeoutMs })), flags, cli);
  });
  addExamples(
    command,
    "gateway",
    "gateway --defer",
    "gateway --only notion --no-prefix",
    "gateway --transport http --listen 127.0.0.1:7700 --token-file ~/.mcpyard-token",
  );
}
