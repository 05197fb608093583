import { type Host, isRecord, mapValues, readTextFile } from "@mcpyard/core";
import { looksLikeEntry } from "../entry/spellings.js";
import {
  type JsonDocument,
  type JsonPath,
  parseDocument,
  parseGeneratedDocument,
} from "../jsonc/document.js";
import { setKeys } from "../jsonc/edit.js";
import { ConfigSyntaxError } from "../jsonc/parse.js";
import { findProject, folderOfKey, type Project } from "../project.js";
import { isServerKey, valueAt } from "../sources/server-map.js";
import { localContainers } from "../sources/user-config.js";
import type { Denials } from "./denials.js";
import type { Entries } from "./document.js";
import type { FileContext, Format } from "./format.js";
import { type ClientName, FORMATS } from "./formats/index.js";
import { fromClientEntry, type OurEntry } from "./from-client.js";
import type { ClientPlace } from "./places.js";
import { parseTomlDocument, setTables } from "./toml-file.js";

/** One server in a client's file. */
export interface FoundServer extends OurEntry {
  readonly name: string;
  readonly raw: unknown;
  /** The keys that lead to it. */
  readonly path: JsonPath;
  /** The project of a local entry. */
  readonly folder?: string | undefined;
  /** What the client says about it outside the entry. Throws if a file that may say so cannot be read. */
  restrictions(): {
    isSwitchedOff: boolean;
    denials: Denials | undefined;
    settingByTarget: string | undefined;
  };
  /** What the files of this project, or of the one at `root`, deny of it, if it is the user's. Throws as `restrictions` does. */
  projectDenials(root?: string): Denials | undefined;
}

/** The text of a client's file, with its servers. */
export interface ClientFile {
  readonly servers: readonly FoundServer[];
  /** The local servers of every project, where the file holds such. */
  everyLocalServer(): FoundServer[];
  /** The folders in which the client has worked, where the file lists them. */
  knownProjects(): string[];
  /** The text with entries added or replaced, and all else kept. */
  withEntries(entries: Entries): string;
}

/** Throws `CONFIG_SYNTAX`. Places of one client that share a file can share `parsed`, so that it is parsed once. */
export function parseClientFile(
  client: ClientName,
  { file, scope }: ClientPlace,
  text: string,
  host: Host,
  project: Project,
  parsed = new Map<string, JsonDocument>(),
): ClientFile {
  const format = FORMATS[client];
  const isToml = format.language === "toml";
  const parse = isToml
    ? parseTomlDocument
    : format.isGenerated?.(file)
      ? parseGeneratedDocument
      : parseDocument;
  const document = parsed.get(file) ?? parse(text, file);
  parsed.set(file, document);
  const read = otherFileReader();

  function serversIn(container: JsonPath, folder?: string): FoundServer[] {
    const context: FileContext = {
      root: document.value,
      file,
      scope: folder ? "local" : scope,
      folder,
      host,
      read,
    };
    return Object.entries(serverMap(document, container))
      .filter(([name, raw]) => isServerKey(name, raw))
      .map(([name, raw]) => ({
        name,
        raw,
        path: [...container, name],
        folder,
        ...readServer(client, document, [...container, name]),
        restrictions: () => ({
          isSwitchedOff: format.isSwitchedOff?.(name, context) ?? false,
          denials: format.denials?.(name, context),
          settingByTarget: format.settingByTarget?.(context),
        }),
        projectDenials(root?: string) {
          if (context.scope !== "user") return undefined;
          if (root === undefined) return format.projectDenials?.(name, project, context);
          const there = { ...context, host: { ...host, cwd: root } };
          return format.projectDenials?.(name, findProject(root, host.home), there);
        },
      }));
  }

  const projects = () =>
    Object.keys(valueAt(document.value, ["projects"]) ?? {}).flatMap((key) => {
      const folder = folderOfKey(key, host.home);
      return folder ? { key, folder } : [];
    });

  const container =
    scope === "local" ? localContainer(document, project, host) : containerIn(document, format.container);
  const main = serversIn(container, scope === "local" ? project.root : undefined);
  // opencode reads servers beside `mcp.servers` too, and prefers them.
  const isNestedInOwn = container.length === 2 && format.container[0] === container[0];
  const beside = isNestedInOwn ? serversIn(format.container).filter(({ raw }) => looksLikeEntry(raw)) : [];
  return {
    servers: [...beside, ...main],
    everyLocalServer: () =>
      (format.hasLocalScope ? projects() : []).flatMap(({ key, folder }) =>
        serversIn(["projects", key, "mcpServers"], folder),
      ),
    knownProjects: () => projects().map(({ folder }) => folder),
    withEntries(entries) {
      const groups = [
        [container, Object.entries(entries).filter(([name]) => !beside.some((old) => old.name === name))],
        [
          format.container,
          Object.entries(entries).filter(([name]) => beside.some((old) => old.name === name)),
        ],
      ] as const;
      return groups.reduce(
        (edited, [path, group]) =>
          group.length === 0
            ? edited
            : (isToml ? setTables : setKeys)(
                edited,
                file,
                path,
                inDialect(format, file, path, Object.fromEntries(group)),
              ),
        text,
      );
    },
  };
}

function inDialect({ dialect }: Format, file: string, container: JsonPath, entries: Entries): Entries {
  return dialect ? mapValues(entries, (entry) => dialect(entry, file, container)) : entries;
}

function otherFileReader(): FileContext["read"] {
  const known = new Map<string, unknown>();
  return (file) => {
    const parse = file.endsWith(".toml") ? parseTomlDocument : parseDocument;
    if (!known.has(file)) known.set(file, parse(readTextFile(file) ?? "", file).value);
    return known.get(file);
  };
}

/** Claude Code matches a Windows project only by a key with forward slashes. */
function localContainer(document: JsonDocument, project: Project, host: Host): JsonPath {
  if (!/^([A-Za-z]:|\\)\\/.test(project.key)) return localContainers(document, project, host)[0];
  return ["projects", project.key.replaceAll("\\", "/"), "mcpServers"];
}

/** opencode 2, and VS Code's settings.json, keep their servers under `mcp.servers`. */
function containerIn({ value }: JsonDocument, usual: JsonPath): JsonPath {
  const nested = valueAt(value, ["mcp", "servers"]);
  const isNested = isRecord(nested) && !looksLikeEntry(nested);
  return isNested && (usual[0] === "mcp" || valueAt(value, usual) === undefined) ? ["mcp", "servers"] : usual;
}

function serverMap(document: JsonDocument, container: JsonPath): Record<string, unknown> {
  const fail = (path: JsonPath, reason: string) =>
    new ConfigSyntaxError(document.source, document.lineOf(path) ?? 1, reason);
  const root = document.value ?? {};
  if (!isRecord(root)) throw fail([], "an object is expected");
  const repeated = document.repeatedKeys.find(({ path }) =>
    path.every((key, index) => container[index] === key),
  );
  if (repeated) throw fail(repeated.path, `"${repeated.path.join(".")}" is given twice; keep one`);
  const map = valueAt(root, container) ?? {};
  if (isRecord(map) || (Array.isArray(map) && map.length === 0)) return { ...map };
  throw fail(container, `"${container.at(-1)}" must be an object that maps each name to its entry`);
}

function readServer(client: ClientName, document: JsonDocument, path: JsonPath): OurEntry {
  const repeated = document.repeatedKeys.find((key) => path.every((step, index) => key.path[index] === step));
  if (!repeated) return fromClientEntry(client, valueAt(document.value, path));
  const reason = `is given twice, on lines ${repeated.lines.join(" and ")}; keep one`;
  return { losses: [{ path: repeated.path.slice(path.length).join("."), reason }] };
}
