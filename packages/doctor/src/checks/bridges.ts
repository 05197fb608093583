// A client says little of a bridge that fails, and nothing of an edit to one that has no effect.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import {
  definitionReferences,
  inheritedNames,
  type ServerEntry,
  type StdioDefinition,
} from "@mcpyard/config";
import {
  bridgeOptions,
  bridgeTarget,
  type ClientName,
  clientTitle,
  OWN_SERVER_VARIABLES,
} from "@mcpyard/config/clients";
import type { Host } from "@mcpyard/core";
import { isSecretVariable } from "@mcpyard/core/secrets";
import { inheritEnvOf, readPolicy } from "@mcpyard/policy";
import type { ServerList } from "@mcpyard/trust";
import type { Finding } from "../report.js";
import type { ClientServer } from "./client-files.js";

type Fault = Pick<Finding, "severity" | "message" | "evidence" | "fix">;

/** The other clients' bridges that cannot start, lead nowhere, or were edited as if they were the server's own entry. */
export function checkBridges(
  clients: ReadonlyMap<ClientName, readonly ClientServer[]>,
  list: ServerList,
  host: Host,
): Finding[] {
  return [...clients].flatMap(([client, servers]) =>
    servers.flatMap(({ name, definition, source }) => {
      const target = bridgeTarget(definition)?.name;
      if (target === undefined || definition.type !== "stdio") return [];
      return faultsOf(definition, target, list, host).map((fault) => ({
        ...fault,
        kind: "bridge-fault" as const,
        server: target,
        source,
        message: `its bridge "${name}" in ${clientTitle(client)} ${fault.message}`,
      }));
    }),
  );
}

function faultsOf(bridge: StdioDefinition, target: string, list: ServerList, host: Host): Fault[] {
  const { command, args } = bridge;
  const { app } = host;
  const program = [command, ...args.slice(0, args.indexOf("gateway"))];
  const gone = program.filter((word) => isAbsolute(word) && !word.includes("${") && !existsSync(word));
  if (gone.length > 0) {
    const fix = `Run ${app.command} migrate.`;
    return [{ severity: "error", message: "starts a program that is gone", evidence: gone, fix }];
  }
  const { scopes, project = list.project.root, added } = bridgeOptions(args);
  if (project !== list.project.root) return [];
  const entry = list.statuses
    .map((status) => status.entry)
    .find(({ name, scope }) => name === target && (scopes.length === 0 || scopes.includes(scope)));
  if (!entry) {
    const fix = "Add the server again, or remove the bridge from that file.";
    return [{ severity: "warning", message: "leads to no server", fix }];
  }

  const faults: Fault[] = [];
  if (added.length > 0) {
    faults.push({
      // A flag may be meant for the gateway.
      severity: added[0]?.startsWith("-") ? "info" : "warning",
      message: `has more arguments, which go to ${app.name} and not to the server`,
      fix: `If they are the server's, move them to the entry in ${entry.source}.`,
    });
  }
  const lost = lostVariables(bridge, entry, host);
  if (lost.length > 0)
    faults.push({
      severity: "warning",
      message: "sets variables that do not reach the server",
      evidence: lost,
      fix: `Move them to the entry in ${entry.source}.`,
    });
  return faults;
}

/** Those that the entry sets itself, and the secrets that nothing asks for. */
function lostVariables(
  { env }: StdioDefinition,
  { name, scope, definition }: ServerEntry,
  host: Host,
): string[] {
  // A desktop application's bridge carries `PATH` and the like for us.
  const written = Object.entries(env).filter(
    ([key, value]) => !value.includes(`{${key}`) && !["PATH", ...OWN_SERVER_VARIABLES].includes(key),
  );
  if (definition?.type !== "stdio" || written.length === 0) return [];
  const referred = definitionReferences(definition).map((reference) => reference.name);
  const inherited = inheritedNames(
    { name, scope, definition },
    inheritEnvOf(readPolicy(host).layers, name),
    env,
  );
  const isLost = (key: string, value: string) =>
    Object.hasOwn(definition.env, key)
      ? definition.env[key] !== value
      : isSecretVariable(key, value) && !inherited.includes(key);
  return written.flatMap(([key, value]) => (!referred.includes(key) && isLost(key, value) ? key : []));
}
