import { resolve } from "node:path";
import {
  entryDigest,
  entryJson,
  loadConfig,
  type Problem,
  type Project,
  parseEntry,
  prepareEntry,
  problemFrom,
  projectFile,
  runsGateway,
  type WritableScope,
} from "@mcpyard/config";
import {
  assertPlaceIsSafe,
  type ClientName,
  type ClientPlace,
  clientFormat,
  clientPlaces,
  type FoundServer,
  hideSecrets,
  isInRepository,
  parseClientFile,
} from "@mcpyard/config/clients";
import {
  didYouMean,
  errorMessage,
  expandHome,
  type Host,
  type HostOptions,
  printable,
  readTextFile,
  resolveHost,
  YardError,
} from "@mcpyard/core";
import { literalSecrets } from "@mcpyard/core/secrets";
import { saveServers } from "@mcpyard/manage";
import { switchStore } from "@mcpyard/trust/choices";
import { NAME_TAKEN, type Outcome } from "./outcome.js";

export interface ImportOptions extends HostOptions {
  /** Only these servers. */
  names?: readonly string[];
  /** Read this file, and not the client's own. */
  from?: string;
  /** Default: the scope that matches the client's. A file inside a repository always goes to `project`. */
  scope?: WritableScope;
  /** Replace an entry that has the name. */
  force?: boolean;
  /** Write nothing. */
  dryRun?: boolean;
}

export interface ImportedServer extends Outcome {
  /** The file that it was found in. */
  readonly source: string;
  /** One in `project` scope is pending, like any other. */
  readonly scope: WritableScope;
}

export interface ImportResult {
  readonly servers: readonly ImportedServer[];
  /** The files that were looked for. */
  readonly files: readonly string[];
  /** Those that could not be read. */
  readonly problems: readonly Problem[];
}

/** Copies a client's servers into our config. It runs and approves nothing. Throws `SERVER_UNKNOWN`. */
export async function importServers(client: ClientName, options: ImportOptions = {}): Promise<ImportResult> {
  const host = resolveHost(options);
  const { project, entries } = loadConfig(host);
  const places = placesToRead(client, options.from, host, project);
  const problems: Problem[] = [];
  const found = places.flatMap((place) => {
    try {
      assertPlaceIsSafe(place, project);
      const text = readTextFile(place.file);
      if (text === undefined && options.from) throw new YardError("FILE_UNREADABLE", "no such file");
      const { servers } = parseClientFile(client, place, text ?? "", host, project);
      return servers.map((server) => ({ server, place }));
    } catch (error) {
      if (!problems.some(({ source }) => source === place.file))
        problems.push(problemFrom(error, place.file));
      return [];
    }
  });
  const { names = [] } = options;
  const known = found.map(({ server }) => server.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined && problems.length === 0)
    throw new YardError("SERVER_UNKNOWN", `${client} has no server named "${printable(unknown)}"`, {
      hint: didYouMean(unknown, known),
    });

  const digests = new Map(
    entries.map((entry) => [`${entry.scope}:${entry.name}`, entry.problem ? "" : entry.digest()]),
  );
  const writes = {
    user: new Map<string, unknown>(),
    local: new Map<string, unknown>(),
    project: new Map<string, unknown>(),
  };
  const servers = found
    .filter(({ server }) => names.length === 0 || names.includes(server.name))
    .map(({ server, place }): ImportedServer => {
      const scope = place.isInRepository ? "project" : (options.scope ?? place.scope);
      const { json, digest, losses } = convert(server, scope);
      const base = { name: server.name, source: place.file, scope };
      const old = digests.get(`${scope}:${server.name}`);
      if (!json) return { ...base, result: "skipped", losses };
      if (old === digest) return { ...base, result: "unchanged", losses: [] };
      if (old !== undefined && (!options.force || writes[scope].has(server.name)))
        return { ...base, result: "skipped", losses: [NAME_TAKEN] };
      digests.set(`${scope}:${server.name}`, digest);
      writes[scope].set(server.name, json);
      return { ...base, result: old === undefined ? "added" : "replaced", losses };
    });

  if (!options.dryRun) {
    if (!options.from) await keepSwitchedOff(client, servers, host, project);
    for (const scope of ["user", "local", "project"] as const) {
      const ifExists = options.force ? "replace" : "fail";
      if (writes[scope].size > 0)
        await saveServers(Object.fromEntries(writes[scope]), { ...host, scope, ifExists });
    }
  }
  return { servers, files: [...new Set(places.map(({ file }) => file))], problems };
}

function placesToRead(
  client: ClientName,
  from: string | undefined,
  host: Host,
  project: Project,
): ClientPlace[] {
  const places = clientPlaces(client, host, project);
  // Claude Code's project file is our own project scope already.
  if (from === undefined) return places.filter(({ file }) => file !== projectFile(project));
  const file = resolve(host.cwd, expandHome(from, host.home));
  const usual = places.filter((place) => place.file === file);
  return usual.length > 0
    ? usual
    : [{ scope: "user", file, isInRepository: isInRepository(file, host, project) }];
}

function convert(server: FoundServer, scope: WritableScope) {
  const losses = [...server.losses];
  let { definition } = server;
  if (!definition) return { losses };
  if (runsGateway(definition)) return { losses: [{ path: "", reason: "it is our own gateway" }] };
  if (scope === "project" && literalSecrets(definition).length > 0) {
    const safe = hideSecrets(server.name, definition);
    definition = safe.definition;
    for (const { path, variables } of safe.hidden)
      losses.push({
        path,
        reason: `.mcp.json is shared, so the secret is left out; set ${variables.join(" and ") || "its variable"}`,
      });
  }
  try {
    const json = prepareEntry(server.name, entryJson({ definition, extras: {} }), scope);
    return { json, digest: entryDigest(parseEntry(json)), losses };
  } catch (error) {
    return { losses: [{ path: "", reason: errorMessage(error) }] };
  }
}

/** A client may switch a server off for each project, which no key of an entry can say. */
async function keepSwitchedOff(
  client: ClientName,
  servers: readonly ImportedServer[],
  host: Host,
  project: Project,
): Promise<void> {
  const rows = (clientFormat(client).projectSwitches?.(host) ?? []).flatMap((row) =>
    servers
      .filter(({ name, result }) => name === row.name && (result === "added" || result === "replaced"))
      .filter(({ scope }) => scope === "user" || row.project === project.key)
      .map(({ scope }) => ({ ...row, scope, on: false })),
  );
  if (rows.length > 0) await switchStore(host).update((state) => state.switches.push(...rows));
}
