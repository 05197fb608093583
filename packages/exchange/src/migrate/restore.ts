// A client's file with its own entries in place of the bridges, and with what the user has done to those since.
import {
  bridgeTarget,
  type ClientName,
  clientSettings,
  entryTexts,
  type FoundServer,
  leaveToClient,
  OWN_SERVER_VARIABLES,
} from "@mcpyard/config/clients";
import { canonicalJson, type Host, isRecord } from "@mcpyard/core";
import { envKeyOf } from "./bridge-for.js";
import type { Original } from "./journal.js";
import { pathKey, serversOfUserFile } from "./user-file.js";

type Entry = Record<string, unknown>;

/** Each original that still has a bridge, under its old name or under one that the user has given it. */
export function stillBridged(
  client: ClientName,
  file: string,
  text: string,
  originals: Original[],
  host: Host,
) {
  const servers = serversOfUserFile(client, file, text, host);
  const unclaimed = new Map(servers);
  for (const original of originals) unclaimed.delete(pathKey(original));
  const containerOf = ({ path }: Pick<Original, "path">) => pathKey({ path: path.slice(0, -1) });
  return originals.flatMap((original) => {
    const isItsBridge = (server: FoundServer) =>
      bridgeTarget(server.definition)?.name === original.target &&
      containerOf(server) === containerOf(original);
    const bridge =
      servers.get(pathKey(original)) ?? (original.entry && [...unclaimed.values()].find(isItsBridge));
    if (!bridge || !isItsBridge(bridge)) return [];
    unclaimed.delete(pathKey(bridge));
    return { original, bridge };
  });
}

export function restore(
  client: ClientName,
  file: string,
  text: string,
  originals: Original[],
  host: Host,
): string {
  const bridged = stillBridged(client, file, text, originals, host);
  if (bridged.length === 0) return text;
  const restored = entryTexts(client, text, file).replace(
    bridged.map(({ original: { path, pieces, entry }, bridge }) =>
      // In TOML, the pieces spell the old name.
      entry && pathKey(bridge) !== pathKey({ path }) ? { path: bridge.path, entry } : { path, pieces },
    ),
  );
  const servers = serversOfUserFile(client, file, restored, host);
  const changed = bridged.flatMap(({ bridge }) => {
    const raw = servers.get(pathKey(bridge))?.raw as Entry;
    const entry = withLaterEdits(client, raw, bridge);
    return canonicalJson(entry) === canonicalJson(raw)
      ? []
      : { path: bridge.path, entry, keepsComments: true };
  });
  return changed.length > 0 ? entryTexts(client, restored, file).replace(changed) : restored;
}

/** A tool that was denied on the bridge meanwhile, or a server that was switched off, stays so. A variable stays set. */
function withLaterEdits(client: ClientName, raw: Entry, bridge: FoundServer): Entry {
  const before = clientSettings(client, raw);
  const connection = Object.entries(raw).filter(([key]) => !Object.hasOwn(before, key));
  const entry = { ...Object.fromEntries(connection), ...clientSettings(client, bridge.raw) };
  const filledByClient = leaveToClient(client, raw).env;
  const added = Object.entries(usersVariables(client, bridge)).filter(
    ([name]) => !Object.hasOwn(filledByClient, name),
  );
  if (raw.command === undefined || added.length === 0) return entry;
  const key = envKeyOf(client);
  return { ...entry, [key]: { ...(raw[key] as Entry), ...Object.fromEntries(added) } };
}

/** The variables on a bridge that are neither for us, nor merely passed on under their own names. */
function usersVariables(client: ClientName, { raw, definition }: FoundServer): Entry {
  const written = (raw as Entry)[envKeyOf(client)];
  const read = definition?.type === "stdio" ? definition.env : {};
  const isPassedOn = (name: string) => /^\$\{(?:env:)?(\w+)(?::-)?\}$/.exec(read[name] ?? "")?.[1] === name;
  return Object.fromEntries(
    Object.entries(isRecord(written) ? written : {}).filter(
      ([name]) => !OWN_SERVER_VARIABLES.includes(name) && !name.startsWith("MCPYARD_") && !isPassedOn(name),
    ),
  );
}
