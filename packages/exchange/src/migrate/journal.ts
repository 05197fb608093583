// What `migrate` took out of each file. The entries hold secrets, so they are in the credential store.

import { join } from "node:path";
import { CLIENTS, type ClientName } from "@mcpyard/config/clients";
import {
  type Host,
  type HostOptions,
  migrationsFile,
  resolveHost,
  sha256,
  stateFile,
  withLock,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { openCredentialStore } from "@mcpyard/core/credentials";
import * as z from "zod/mini";

/** One entry as it stood in its file. */
export interface Original {
  readonly path: readonly string[];
  /** The name of the entry of ours that its bridge leads to. */
  readonly target: string;
  readonly pieces: readonly string[];
  /** What they say. Without it, a bridge that the user has renamed is not found. */
  readonly entry?: Record<string, unknown>;
}

const rowSchema = z.looseObject({ client: z.string(), file: z.string(), key: z.string() });

function journalFile(host: Host) {
  return stateFile(migrationsFile(host), {
    version: 1,
    schema: z.looseObject({ saved: z.array(rowSchema) }),
    empty: () => ({ saved: [] as z.infer<typeof rowSchema>[] }),
  });
}

/** Runs `work` while no other migration or undo does. */
export function alone<T>(host: Host, work: () => Promise<T>): Promise<T> {
  return withLock(join(yardPaths(host).stateDir, "migrating"), work);
}

export async function saveOriginals(
  client: ClientName,
  file: string,
  originals: readonly Original[],
  host: Host,
) {
  const text = JSON.stringify(originals);
  // Named by its content, so that a run which is killed and repeated leaves no stray copy.
  const key = `migration:${sha256(`${client} ${file} ${text}`)}`;
  await openCredentialStore(host).set(key, text);
  await journalFile(host).update((state) => {
    state.saved = [...state.saved.filter((row) => row.key !== key), { client, file, key }];
  });
}

/** The files of a client that have something to be put back. */
export function migratedFiles(client: ClientName, host: Host): string[] {
  return [
    ...new Set(
      journalFile(host)
        .read()
        .saved.flatMap((row) => (row.client === client ? row.file : [])),
    ),
  ];
}

/** The clients that have been migrated. Each has only those of our servers that it has a bridge to. */
export function migratedClients(options: HostOptions = {}): ClientName[] {
  const { saved } = journalFile(resolveHost(options)).read();
  return CLIENTS.filter((client) => saved.some((row) => row.client === client));
}

const rowsOf = (client: ClientName, file: string, host: Host) =>
  journalFile(host)
    .read()
    .saved.filter((row) => row.client === client && row.file === file);

/** The latest original of each entry. Throws if the store does not give them. */
export async function readOriginals(client: ClientName, file: string, host: Host): Promise<Original[]> {
  const byPath = new Map<string, Original>();
  for (const { key } of rowsOf(client, file, host)) {
    const text = await openCredentialStore(host).get(key);
    if (text === undefined)
      throw new YardError("FILE_UNREADABLE", `${file}: its earlier entries are not in the credential store`, {
        hint: "If they went to the keychain, try again where it is unlocked.",
      });
    for (const original of JSON.parse(text) as Original[])
      byPath.set(JSON.stringify(original.path), original);
  }
  return [...byPath.values()];
}

export async function forgetOriginals(client: ClientName, file: string, host: Host): Promise<void> {
  const keys = rowsOf(client, file, host).map(({ key }) => key);
  await journalFile(host).update((state) => {
    state.saved = state.saved.filter(({ key }) => !keys.includes(key));
  });
  for (const key of keys) await openCredentialStore(host).delete(key);
}
