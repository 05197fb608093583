import { findProject, type ServerEntry } from "@mcpyard/config";
import { resolveHost, YardError } from "@mcpyard/core";
import {
  isOfOneProject,
  isShared,
  type PolicyOptions,
  policyError,
  readPolicy,
  setShare,
} from "@mcpyard/policy";
import { quoted } from "../errors.js";
import { stopShared } from "./processes.js";
import type { SharedProcess } from "./protocol.js";

type Entry = Pick<ServerEntry, "name" | "scope" | "path" | "definition">;

/** Reads the policy once, and gives a test of whether it shares an entry here. */
export function readSharing(options: PolicyOptions = {}): (entry: Entry) => boolean {
  const { layers } = readPolicy(options);
  return (entry) => entry.definition?.type === "stdio" && isShared(layers, entry);
}

/**
 * Shares an entry wherever it is in force: in this project if it is that one's, and otherwise everywhere.
 * Resolves to false if another layer of the policy forbids that here.
 */
export async function shareEntry(entry: Entry, options: PolicyOptions = {}): Promise<boolean> {
  if (entry.definition?.type !== "stdio") {
    const message = `${quoted(entry.name)} does not run on this machine, so it has no process to share`;
    throw new YardError("SHARING_UNAVAILABLE", message);
  }
  const error = policyError(readPolicy(options));
  if (error) throw error;
  await setShare(entry.name, true, { ...options, everywhere: !isOfOneProject(entry) });
  return readSharing(options)(entry);
}

/** Takes an entry's own `share` out of the user's layers. A pattern may go on sharing it. */
export async function forgetShare(entry: Entry, options: PolicyOptions = {}): Promise<void> {
  const { layers } = readPolicy(options);
  for (const scope of entry.scope === "project" ? ["local"] : ["local", "user"]) {
    if (layers.some((layer) => layer.scope === scope && layer.policy[entry.name]?.share))
      await setShare(entry.name, undefined, { ...options, everywhere: scope === "user" });
  }
}

/**
 * Gives each caller its own process of an entry again, and stops the shared ones.
 * Resolves to false if a wider setting goes on sharing it.
 */
export async function unshareEntry(entry: Entry, options: PolicyOptions = {}): Promise<boolean> {
  await forgetShare(entry, options);
  if (readSharing(options)(entry)) return false;
  await stopEntry(entry, options);
  return true;
}

/** Stops the shared processes of an entry, in every project that has it. */
export function stopEntry(entry: Entry, options: PolicyOptions = {}): Promise<SharedProcess[]> {
  const { name, scope } = entry;
  const host = resolveHost(options);
  const project = isOfOneProject(entry) ? findProject(host.cwd, host.home).root : undefined;
  return stopShared({ name, scope, project }, options);
}
