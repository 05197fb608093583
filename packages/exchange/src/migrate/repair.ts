// Brings a bridge up to date with this copy of the app, and with the entry that it leads to.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { bridgeTarget, clientFormat, type FoundServer } from "@mcpyard/config/clients";
import { canonicalJson } from "@mcpyard/core";
import type { Launch } from "../bridge.js";
import { bridgeFor, envKeyOf } from "./bridge-for.js";
import type { Reading } from "./reading.js";

type Entry = Record<string, unknown>;

/** The entry as it should be now, if that differs. Without `launch.program`, its program stays. */
export function repairedBridge(server: FoundServer, launch: Launch, ours: Reading): Entry | undefined {
  const entry = {
    ...(server.raw as Entry),
    ...newProgram(server, launch),
    ...newVariables(server, launch, ours),
  };
  return canonicalJson(entry) === canonicalJson(server.raw) ? undefined : entry;
}

/** For one that is gone, or is another installed copy, which an upgrade has left behind. A wrapper of the user's stays. */
function newProgram({ definition, raw }: FoundServer, { program }: Launch): Entry {
  if (definition?.type !== "stdio" || !program) return {};
  const words = [definition.command, ...definition.args];
  const old = words.slice(0, words.indexOf("gateway"));
  const isGone = old.some((word) => isAbsolute(word) && !existsSync(word));
  const isCopy = [old, program].every((some) => some.length === 2 && some.every(isAbsolute));
  if (!isGone && !(isCopy && /[/\\]node(js|\.exe)?$/.test(definition.command))) return {};
  const entry = raw as Entry;
  const [command, ...args] = [...program, ...[entry.command, entry.args ?? []].flat().slice(old.length)];
  return Array.isArray(entry.command) ? { command: [command, ...args] } : { command, args };
}

/** Those that a new bridge would ask its client for. None is taken away, since it may be the user's. */
function newVariables(server: FoundServer, launch: Launch, ours: Reading): Entry {
  const { client } = launch;
  const { folder } = server;
  const { name = "", scope: bridged } = bridgeTarget(server.definition) ?? {};
  const scope = folder ? "local" : "user";
  const { serverEnv, isDesktop } = clientFormat(client);
  if (bridged !== scope || !(serverEnv || isDesktop)) return {};
  const definition = ours.entry(name, folder)?.definition;
  if (!definition) return {};
  const [old, fresh] = [
    server.raw as Entry,
    bridgeFor(server, { name, scope, folder, definition }, {}, launch, ours),
  ];
  const key = envKeyOf(client);
  const [oldEnv, freshEnv] = [old[key], fresh[key]] as (Entry | undefined)[];
  const names = [old.env_vars ?? [], fresh.env_vars ?? []].flat();
  return {
    ...(freshEnv && { [key]: { ...freshEnv, ...oldEnv } }),
    ...(names.length > 0 && { env_vars: [...new Set(names)] }),
  };
}
