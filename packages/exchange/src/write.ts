import { join } from "node:path";
import { entryDigest, findProject, type ServerDefinition } from "@mcpyard/config";
import {
  assertPlaceIsSafe,
  type ClientName,
  type ClientPlace,
  type FoundServer,
  fromClientEntry,
  parseClientFile,
} from "@mcpyard/config/clients";
import {
  type Host,
  type HostOptions,
  isRecord,
  resolveHost,
  stateFile,
  updateFile,
  yardPaths,
} from "@mcpyard/core";
import * as z from "zod/mini";
import type { ExportedServer } from "./outcome.js";
import { NAME_TAKEN, type Outcome } from "./outcome.js";
import type { Placed } from "./translate.js";

/** What earlier exports wrote, so that they can be brought up to date while the user's own entries are safe. */
function exportStore(host: Host) {
  const row = z.looseObject({ place: z.string(), name: z.string(), digest: z.string() });
  return stateFile(join(yardPaths(host).stateDir, "exports.json"), {
    version: 1,
    schema: z.looseObject({ written: z.array(row) }),
    empty: () => ({ written: [] as z.infer<typeof row>[] }),
  });
}

/** Edits one of the client's files. */
export async function writeEntries(
  client: ClientName,
  place: ClientPlace,
  servers: readonly Placed[],
  options: HostOptions & { force?: boolean },
): Promise<ExportedServer[]> {
  const host = resolveHost(options);
  const project = findProject(host.cwd);
  const { file } = place;
  const store = exportStore(host);
  const key = place.scope === "local" ? `${file} ${project.key}` : file;
  const written = new Map(
    store.read().written.flatMap((row) => (row.place === key ? [[row.name, row.digest]] : [])),
  );
  const outcomes: ExportedServer[] = [];
  const entries = new Map<string, Record<string, unknown>>();

  function decide(
    { name, entry, losses, source }: Placed,
    old: FoundServer | undefined,
  ): Omit<Outcome, "name"> {
    if (old && source === file) return { result: "unchanged", losses: [] };
    if (!entry) return { result: "skipped", losses };
    const [before, after] = [digestOf(old?.definition), digestOf(fromClientEntry(client, entry).definition)];
    if (old && before === after) return { result: "unchanged", losses };
    if (old && before !== written.get(name) && !options.force)
      return { result: "skipped", losses: [NAME_TAKEN] };
    entries.set(name, { ...entry, ...(old && clientsOwnKeys(old)) });
    written.set(name, after);
    return { result: old ? "replaced" : "added", losses };
  }

  assertPlaceIsSafe(place, project);
  await updateFile(
    file,
    (text) => {
      const parsed = parseClientFile(client, place, text ?? "", host, project);
      const existing = new Map(parsed.servers.map((server) => [server.name, server]));
      for (const server of servers)
        outcomes.push({ name: server.ownName, file, ...decide(server, existing.get(server.name)) });
      return entries.size > 0 ? parsed.withEntries(Object.fromEntries(entries)) : text;
    },
    { mode: place.scope === "project" ? 0o644 : 0o600 },
  );
  if (entries.size > 0) {
    await store.update((state) => {
      const others = state.written.filter((row) => row.place !== key || !entries.has(row.name));
      state.written = [
        ...others,
        ...Array.from(entries.keys(), (name) => ({ place: key, name, digest: written.get(name) ?? "" })),
      ];
    });
  }
  return outcomes;
}

function digestOf(definition: ServerDefinition | undefined): string {
  return definition ? entryDigest({ definition, extras: {} }) : "";
}

/** Settings that only the client has, such as Codex's `startup_timeout_sec`. */
function clientsOwnKeys({ raw, definition, losses }: FoundServer): Record<string, unknown> {
  if (!definition || !isRecord(raw)) return {};
  // A loss in `command`, `url` or the like is about its value, which is ours to replace.
  const isOwn = ([key]: [string, unknown]) =>
    !Object.hasOwn(definition, key) && losses.some(({ path }) => path === key);
  return Object.fromEntries(Object.entries(raw).filter(isOwn));
}
