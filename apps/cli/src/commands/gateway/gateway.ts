import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type ConfigOptions, SCOPES } from "@mcpyard/config";
import { printable } from "@mcpyard/core";
import { createGateway, type PermissionMode } from "@mcpyard/server-gateway";
import { gatewayDescription } from "@mcpyard/server-gateway/description";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, usageError } from "../../command.js";

import { addServingOptions, asUsageError, type ServingFlags, serve } from "../serve/serving.js";
import { type TeamFlags, teamHttpOptions, teamOptions } from "./team.js";

interface Flags extends ServingFlags, TeamFlags {
  only?: string[];
  exclude?: string[];
  prefix: boolean;
  scope?: string[];
  project?: string;
  turnOn?: boolean;
  defer?: boolean;
  permissionMode?: PermissionMode;
  maxNameLength?: number;
  autoReconnect?: boolean;
  idleTimeout?: number;
}

export function define(command: Command, cli: Cli): void {
  addServingOptions(command, gatewayDescription, teamOptions()).action(async (flags: Flags) => {
    const { only, exclude, prefix, defer, permissionMode, maxNameLength, autoReconnect, idleTimeout } = flags;
    const chosen = { only, exclude, prefix, defer, permissionMode, maxNameLength, autoReconnect };
    const idleTimeoutMs = idleTimeout && idleTimeout * 1_000;
    const soleClient = flags.transport === "stdio";
    const http = teamHttpOptions(flags, cli);
    const options = { ...cli, ...whereToLook(flags, cli), ...chosen, idleTimeoutMs, soleClient };
    const telemetry = await telemetryOf(cli, flags);
    try {
      await serve(await asUsageError(() => createGateway({ ...options, telemetry })), flags, cli, http);
    } finally {
      await telemetry?.close();
    }
  });
  addExamples(
    command,
    "gateway",
    "gateway --defer",
    "gateway --only notion --no-prefix",
    "gateway --transport http --listen 127.0.0.1:7700 --token-file ~/.mcpyard-token",
    "gateway --transport http --listen 127.0.0.1:7700 --named-tokens",
  );
}

/** On stdio the variables are often an agent's own, and so is the port that they name. */
async function telemetryOf(cli: Cli, { transport }: Flags) {
  if (!Object.keys(cli.env).some((name) => /^OTEL_\w*(EXPORTER|ENDPOINT)$/.test(name))) return undefined;
  const { startTelemetry } = await import("@mcpyard/telemetry/sdk");
  return startTelemetry({ ...cli, listens: transport === "http" });
}

/** What lets a bridge reach the same entry wherever its client starts it. */
function whereToLook({ scope, project, turnOn, only }: Flags, cli: Cli): ConfigOptions {
  const scopes = scope && SCOPES.filter((name) => scope.includes(name));
  if (scopes && scopes.length < new Set(scope).size) throw usageError(`--scope takes ${SCOPES.join(", ")}`);
  const cwd = resolve(cli.cwd, project ?? ".");
  if (project !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw usageError(`--project: ${printable(cwd)} is not a folder`);
  return { cwd, scopes, turnOn: turnOn ? only : undefined };
}
