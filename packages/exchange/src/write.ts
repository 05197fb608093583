import { join } from "node:path";
import { entryDigest, findProject, type ServerDefinition } from "@mcpyard/config";
import {
  assertPlaceIsSafe,
  bridgeTarget,
  type ClientName,
  type ClientPlace,
  clientSettings,
  type FoundServer,
  fromClientEntry,
  parseClientFile,
  withoutStartupWait,
  withStartupWait,
} from "@mcpyard/config/clients";
import { type Host, type HostOptions, resolveHost, stateFile, updateFile, yardPaths } from "@mcpyard/core";
import { literalSecrets } from "@mcpyard/core/secrets";
import * as z from "zod/mini";
import { leadsToUs } from "./bridge.js";
import type { ExportedServer } from "./outcome.js";
import { NAME_TAKEN, type Outcome } from "./outcome.js";
import type { Placed } from "./translate.js";

/** What earlier exports wrote, so that they can be brought up to date while the user's own entries are safe. */
function exportStore(host: Host) {
  const row = z.looseObject({
    place: z.string(),
    name: z.string(),
    digest: z.string(),
    /** Whose entry it is: a project's key, or "" for the user's. Older rows do not say. */
    owner: z.optional(z.string()),
  });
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
  const project = findProject(host.cwd, host.home);
  const { file } = place;
  const store = exportStore(host);
  const key = place.scope === "local" ? `${file} ${project.key}` : file;
  const written = new Map(
    store.read().written.flatMap((row) => (row.place === key ? [[row.name, row]] : [])),
  );
  let outcomes: ExportedServer[] = [];
  const entries = new Map<string, Record<string, unknown>>();
  const rows = new Map<string, { place: string; name: string; digest: string; owner: string }>();

  function decide(server: Placed, old: FoundServer | undefined): Omit<Outcome, "name"> {
    const { name, ownName, entry, losses, source, project: owner = "" } = server;
    if (old && source === file) return { result: "unchanged", losses: [] };
    const row = written.get(name);
    const before = digestOf(old?.definition);
    const isExported = row?.digest === before;
    // It was migrated, and follows our entry as it is.
    if (!isExported && !owner && bridgeTarget(old?.definition)?.name === ownName)
      return { result: "unchanged", losses: [] };
    if (!entry) return { result: "skipped", losses };
    const { definition } = fromClientEntry(client, entry);
    const after = digestOf(definition);
    const fresh = { place: key, name, digest: after, owner };
    if (old && before === after) {
      if (isExported && row.owner === undefined) rows.set(name, fresh);
      return { result: "unchanged", losses };
    }
    const isSameOwner =
      row?.owner === undefined
        ? !owner || namesFolder(old, project.root) || onlyGainsVariables(old?.definition, definition)
        : row.owner === owner;
    if (old && !(isExported && isSameOwner) && !options.force)
      return { result: "skipped", losses: [NAME_TAKEN] };
    entries.set(name, { ...entry, ...(old && clientsOwnKeys(client, old)) });
    rows.set(name, fresh);
    return { result: old ? "replaced" : "added", losses };
  }

  assertPlaceIsSafe(place, project);
  await updateFile(
    file,
    (text) => {
      const parsed = parseClientFile(client, place, text ?? "", host, project);
      const existing = new Map(parsed.servers.map((server) => [server.name, server]));
      entries.clear();
      rows.clear();
      outcomes = servers.map((server) => ({
        name: server.ownName,
        file,
        ...decide(server, existing.get(server.name)),
      }));
      if (entries.size === 0) return text;
      const edited = parsed.withEntries(Object.fromEntries(entries));
      const hasBridge = [...entries.values()].some((entry) =>
        leadsToUs(fromClientEntry(client, entry).definition),
      );
      if (!hasBridge || place.scope !== "user") return edited;
      // An undo leaves this bridge, and so has to leave the wait too.
      return withStartupWait(client, withoutStartupWait(client, edited, "migrate"), file, "export");
    },
    {
      mode: place.scope === "project" ? 0o644 : 0o600,
      isPrivate: () =>
        [...entries.values()].some(
          (entry) => literalSecrets(fromClientEntry(client, entry).definition ?? {}).length > 0,
        ),
    },
  );
  if (rows.size > 0) {
    await store.update((state) => {
      state.written = [
        ...state.written.filter((row) => row.place !== key || !rows.has(row.name)),
        ...rows.values(),
      ];
    });
  }
  return outcomes;
}

function namesFolder(server: FoundServer | undefined, folder: string): boolean {
  const quoted = JSON.stringify(folder).slice(0, -1);
  return ['"', "/", "\\"].some((next) => JSON.stringify(server?.raw ?? "").includes(quoted + next));
}

/** Whether it is the same server, which now carries what a desktop application lacks. */
function onlyGainsVariables(old: ServerDefinition | undefined, fresh: ServerDefinition | undefined): boolean {
  if (old?.type !== "stdio" || fresh?.type !== "stdio") return false;
  const kept = Object.entries(fresh.env).filter(([name]) => Object.hasOwn(old.env, name));
  return digestOf({ ...fresh, env: Object.fromEntries(kept) }) === digestOf(old);
}

function digestOf(definition: ServerDefinition | undefined): string {
  return definition ? entryDigest({ definition, extras: {} }) : "";
}

/** Settings that only the client has, such as Codex's `startup_timeout_sec`. */
function clientsOwnKeys(
  client: ClientName,
  { raw, definition, losses }: FoundServer,
): Record<string, unknown> {
  if (!definition) return {};
  // A loss in `command`, `url` or the like is about its value, which is ours to replace.
  const isOwn = ([key]: [string, unknown]) =>
    !Object.hasOwn(definition, key) && losses.some(({ path }) => path === key);
  return Object.fromEntries(Object.entries(clientSettings(client, raw)).filter(isOwn));
}
