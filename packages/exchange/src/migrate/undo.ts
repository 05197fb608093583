import { definitionReferences, type Problem, problemFrom } from "@mcpyard/config";
import { CLIENTS, type ClientName, type FoundServer, withoutStartupWait } from "@mcpyard/config/clients";
import { type HostOptions, resolveHost } from "@mcpyard/core";
import { listSecrets, readSecret } from "@mcpyard/manage";
import type { Restriction } from "@mcpyard/policy";
import { leadsToUs } from "../bridge.js";
import { alone, forgetOriginals, migratedFiles, readOriginals } from "./journal.js";
import { Reading } from "./reading.js";
import { restore, stillBridged } from "./restore.js";
import { readSettled, rewrite } from "./rewrite.js";
import { pathKey, serversOfUserFile } from "./user-file.js";

/** Whose migration to undo. */
export interface UndoOptions extends HostOptions {
  /** Default: all. */
  clients?: readonly ClientName[] | undefined;
  /** Write nothing. */
  dryRun?: boolean | undefined;
}

/** What became of one entry when a migration was undone. */
export interface RestoredServer {
  readonly client: ClientName;
  readonly file: string;
  readonly name: string;
  /**
   * `left` is no longer our bridge: the user has removed or replaced it since. `bridged` still goes through us,
   * since it replaced no entry of the client's, as with one that was exported.
   */
  readonly result: "restored" | "left" | "bridged";
  /** What we applied to it, and its client will not. */
  readonly loses: readonly Restriction[];
  /** Its stored secrets that have been changed since. The entry comes back with their old values. */
  readonly changedSecrets: readonly string[];
}

/** Puts the clients' own entries back in place of the bridges. Our config and stored secrets stay. */
export async function undoMigration(
  options: UndoOptions = {},
): Promise<{ servers: RestoredServer[]; problems: Problem[] }> {
  const host = resolveHost(options);
  const { clients = CLIENTS, dryRun } = options;
  const ours = new Reading(host);
  const servers: RestoredServer[] = [];
  const problems: Problem[] = [];

  async function undoFile(client: ClientName, file: string): Promise<void> {
    const originals = await readOriginals(client, file, host);
    const read = await readSettled(file, (text) => ({
      bridged: stillBridged(client, file, text, originals, host),
      restored: serversOfUserFile(client, file, restore(client, file, text, originals, host), host),
    }));
    if (!dryRun) {
      await rewrite(file, (text) =>
        withoutStartupWait(client, restore(client, file, text, originals, host), "migrate"),
      );
      await forgetOriginals(client, file, host);
    }
    for (const original of originals) {
      const bridge = read?.bridged.find((found) => found.original === original)?.bridge;
      const about = { client, file, name: bridge?.name ?? (original.path.at(-1) as string) };
      const server = bridge && read?.restored.get(pathKey(bridge));
      servers.push(
        server
          ? { ...about, result: "restored", ...(await leftBehind(server, original.target, ours)) }
          : { ...about, result: "left", loses: [], changedSecrets: [] },
      );
    }
    for (const { name, definition } of read?.restored.values() ?? [])
      if (leadsToUs(definition))
        servers.push({ client, file, name, result: "bridged", loses: [], changedSecrets: [] });
  }

  for (const client of clients) {
    for (const file of migratedFiles(client, host)) {
      await (dryRun ? undoFile(client, file) : alone(host, () => undoFile(client, file))).catch((error) =>
        problems.push(problemFrom(error, file)),
      );
    }
  }
  return { servers, problems };
}

/** What our entry `target` has gained since the client's own was put aside. */
async function leftBehind({ raw, folder }: FoundServer, target: string, ours: Reading) {
  const { host } = ours;
  const entry = ours.entry(target, folder);
  if (!entry?.definition) return { loses: [], changedSecrets: [] };
  const referred = definitionReferences(entry.definition).filter(({ kind }) => kind === "secret");
  const changedSecrets: string[] = [];
  for (const { name, command } of referred.length > 0 ? listSecrets(host) : []) {
    if (!referred.some((reference) => reference.name === name)) continue;
    const value = command ? undefined : await readSecret(name, host);
    if (!value || !JSON.stringify(raw).includes(JSON.stringify(value).slice(1, -1)))
      changedSecrets.push(name);
  }
  return { loses: ours.restrictionsOf(entry, folder), changedSecrets };
}
