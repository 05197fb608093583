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
  bridgeTarget,
  type ClientName,
  type ClientPlace,
  clientPlaces,
  type FoundServer,
  hideSecrets,
  isInRepository,
  parseClientFile,
  withDenials,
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
import { isIgnored, saveServers, secretMoverFor } from "@mcpyard/manage";
import { setRules } from "@mcpyard/policy";
import { addSwitches, keepFolder, switchesForCopy, switchesOf } from "./incoming.js";
import { NAME_TAKEN, type Outcome } from "./outcome.js";

/** Which servers to import, and into which scope. */
export interface ImportOptions extends HostOptions {
  /** Only these servers. */
  names?: readonly string[];
  /** Read this file, and not the client's own. */
  from?: string;
  /** Default: the scope that matches the client's. A file inside a repository goes to `project`, or to `local` if git ignores it. */
  scope?: WritableScope;
  /** Replace an entry that has the name. */
  force?: boolean;
  /** Write nothing. */
  dryRun?: boolean;
}

/** What became of one of a client's servers. */
export interface ImportedServer extends Outcome {
  /** The file that it was found in. */
  readonly source: string;
  /** One in `project` scope is pending, like any other. */
  readonly scope: WritableScope;
}

/** What became of each server, and the files that were read. */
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
      const scope = scopeFor(place, options.scope, host);
      return servers.map((server) => ({
        server: restricted(client, server, host),
        scope,
        source: place.file,
        deniedHere: options.from ? undefined : server.projectDenials(),
      }));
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
  const mover = secretMoverFor(host);
  const secrets = new Map<string, string>();
  const servers: ImportedServer[] = [];
  const denied = new Map<string, readonly string[]>();
  for (const { server, scope, source, deniedHere } of found) {
    const { name } = server;
    if (names.length > 0 && !names.includes(name)) continue;
    const secured =
      server.definition && scope !== "project" ? await mover?.secure(name, server.definition) : undefined;
    const { json, digest, losses } = convert({ ...server, ...secured }, scope);
    const old = digests.get(`${scope}:${name}`);
    const report = (result: Outcome["result"], why = losses) =>
      servers.push({ name, source, scope, result, losses: why });
    if (!json) report("skipped");
    else if (old === digest) report("unchanged", []);
    else if (old !== undefined && (!options.force || writes[scope].has(name)))
      report("skipped", [NAME_TAKEN]);
    else {
      digests.set(`${scope}:${name}`, digest);
      writes[scope].set(name, json);
      for (const [key, value] of secured?.secrets ?? []) secrets.set(key, value);
      const tools = deniedHere?.includeTools ? ["*"] : (deniedHere?.excludeTools ?? []);
      if (tools.length > 0) {
        denied.set(name, tools);
        losses.push({
          path: "",
          reason: `this project's settings deny tools, so a rule here denies ${tools.join(", ")}`,
        });
      }
      report(old === undefined ? "added" : "replaced");
    }
  }

  if (!options.dryRun) {
    const written = servers.filter(({ result }) => result === "added" || result === "replaced");
    const rows = options.from ? [] : switchesOf(client, host);
    await addSwitches(
      written.flatMap((server) => switchesForCopy(rows, { ...server, project: project.key })),
      host,
    );
    for (const [name, tools] of denied) await setRules(name, tools, "deny", host);
    await mover?.save(secrets);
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

/** A repository's file is shared, unless git ignores it: then the user wrote it, for this project alone. */
function scopeFor(place: ClientPlace, asked: WritableScope | undefined, host: Host): WritableScope {
  if (!place.isInRepository) return asked ?? place.scope;
  return asked !== "project" && isIgnored(place.file, host) ? "local" : "project";
}

/** With what the client's other settings deny and switch off. */
function restricted(client: ClientName, server: FoundServer, host: Host): FoundServer {
  if (!server.definition) return server;
  const { isSwitchedOff, denials } = server.restrictions();
  const definition = withDenials(keepFolder(client, server.definition, host), denials);
  const reason = "its rules have exceptions that a filter cannot say, so those tools are hidden too";
  return {
    ...server,
    definition: isSwitchedOff ? { ...definition, disabled: true } : definition,
    losses: [...server.losses, ...(denials?.certain ? [{ path: "", reason }] : [])],
  };
}

function convert(server: FoundServer, scope: WritableScope) {
  const losses = [...server.losses];
  let { definition } = server;
  if (!definition) return { losses };
  if (runsGateway(definition) || bridgeTarget(definition))
    return { losses: [{ path: "", reason: "it is our own gateway" }] };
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
