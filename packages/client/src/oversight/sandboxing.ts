import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ServerEntry } from "@mcpyard/config";
import {
  expandHome,
  isInside,
  ownValue,
  printable,
  realTarget,
  resolveHost,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import {
  isOfOneProject,
  type PolicyOptions,
  type PolicyReading,
  type PolicyScope,
  policyError,
  readPolicy,
  sandboxLayers,
  setSandbox,
} from "@mcpyard/policy";
import {
  type Allowances,
  assertCanConfine,
  commonAllowances,
  spellHost,
  unseenPaths,
} from "@mcpyard/sandbox";
import { quoted } from "../errors.js";
import { stopEntry } from "../sharing/choosing.js";
import { privateFolderOf, withAbsolutePaths } from "./confinement.js";
import { describeUnseen, valuesOf } from "./file-refusals.js";

type Entry = Pick<ServerEntry, "name" | "scope" | "path" | "definition">;

/** What a confined server gets, once every layer has had its say. */
export interface SandboxStatus {
  /** The layers that confine it. */
  readonly scopes: readonly PolicyScope[];
  readonly read: readonly string[];
  readonly write: readonly string[];
  readonly net: readonly string[];
  readonly privateFolder: string;
  /** What its entry names and it will not find, each as a sentence with the remedy. */
  readonly warnings: readonly string[];
}

/** `undefined` for a server that is not confined. */
export function sandboxStatus(
  entry: Entry,
  reading: PolicyReading,
  options: PolicyOptions = {},
): SandboxStatus | undefined {
  const host = resolveHost(options);
  const layers = sandboxLayers(reading.layers, entry.name).map((layer) =>
    withAbsolutePaths(layer, reading.project.root, host.home),
  );
  if (layers.length === 0 || entry.definition?.type !== "stdio") return undefined;
  const scopes = layers.map(({ scope }) => scope);
  const allowed = commonAllowances(layers);
  const around = { project: reading.project.root, home: host.home };
  const warnings = unseenPaths(valuesOf(entry.definition), { ...allowed, ...around }).map((path) =>
    describeUnseen(entry.name, path, host.app),
  );
  return { scopes, ...allowed, privateFolder: privateFolderOf(entry, reading, host), warnings };
}

/**
 * Confines a server, or widens its sandbox. That goes into each of the user's layers that confines it already,
 * since it gets only what all of them allow. Throws `SANDBOX_UNAVAILABLE` if it could then never start.
 */
export async function widenSandbox(
  entry: Entry,
  more: Allowances,
  options: PolicyOptions = {},
): Promise<void> {
  const host = resolveHost(options);
  const { name, definition } = entry;
  if (definition?.type !== "stdio")
    throw new YardError(
      "SANDBOX_UNAVAILABLE",
      `${quoted(name)} does not run on this machine, so there is nothing to confine`,
    );
  const { configFile: _, ...ownFolders } = yardPaths(host);
  function checked(given: string): string {
    const path = resolve(host.cwd, expandHome(given, host.home));
    const refuse = (reason: string) => new YardError("OPTION_INVALID", `${printable(path)} ${reason}`);
    if (given === "" || !existsSync(path))
      throw refuse(given === "" ? "was given as an empty path" : "does not exist");
    if (Object.values(ownFolders).some((folder) => isInside(realTarget(folder), realTarget(path))))
      throw refuse(`is one of ${host.app.name}'s own files, which no confined server sees`);
    return path;
  }
  const added = {
    read: more.read?.map(checked),
    write: more.write?.map(checked),
    net: more.net?.map(spellHost),
  };
  assertCanConfine(host.env);
  const reading = readPolicy(options);
  const error = policyError(reading);
  if (error) throw error;
  const confining = sandboxLayers(reading.layers, name).flatMap((layer) =>
    layer.scope === "user" || layer.scope === "local" ? layer.scope : [],
  );
  const usual = isOfOneProject(entry) ? "local" : "user";
  for (const target of new Set(confining.length > 0 ? confining : [usual])) {
    const old = ownValue(reading.layers.find((layer) => layer.scope === target)?.policy, name)?.sandbox;
    const lists = (["read", "write", "net"] as const).map(
      (key) => [key, [...new Set([...(old?.[key] ?? []), ...(added[key] ?? [])])]] as const,
    );
    const sandbox = Object.fromEntries(lists.filter(([, list]) => list.length > 0));
    await setSandbox(name, sandbox, { ...host, everywhere: target === "user" });
  }
  await stopEntry(entry, options);
}

/** Takes a server's own sandbox out of the user's layers. A pattern, or another layer, may go on confining it. */
export async function removeSandbox(name: string, options: PolicyOptions = {}): Promise<void> {
  for (const everywhere of [false, true]) await setSandbox(name, undefined, { ...options, everywhere });
}
