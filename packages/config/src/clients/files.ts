import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Host, isInside, isRecord, realTarget } from "@mcpyard/core";
import { looksLikeEntry } from "../entry/spellings.js";
import {
  type JsonDocument,
  type JsonPath,
  parseDocument,
  parseGeneratedDocument,
} from "../jsonc/document.js";
import { setKeys } from "../jsonc/edit.js";
import { ConfigSyntaxError } from "../jsonc/parse.js";
import { assertInsideProject, findProject, type Project, realOrAsIs } from "../project.js";
import { isServerKey, valueAt } from "../sources/server-map.js";
import { localContainers } from "../sources/user-config.js";
import type { Entries } from "./document.js";
import { type ClientName, FORMATS } from "./formats/index.js";
import { fromClientEntry, type OurEntry } from "./from-client.js";
import { parseTomlDocument, setTables } from "./toml-file.js";

/** Where a client keeps the servers of one scope. Only Claude Code has `local`, inside its user file. */
export interface ClientPlace {
  readonly scope: "user" | "project" | "local";
  readonly file: string;
  /** A repository could have supplied the file, or could publish it. */
  readonly isInRepository: boolean;
}

/** The files that a client reads in this project, highest precedence first. One for each scope, if none exists. */
export function clientPlaces(client: ClientName, host: Host, project: Project): ClientPlace[] {
  const { files, hasLocalScope } = FORMATS[client];
  const present = (paths: readonly string[]) =>
    paths.some(existsSync) ? paths.filter(existsSync) : paths.slice(0, 1);
  // The usual files are the user's own, even in a dotfiles repository. A variable can point anywhere.
  const usual = files.user({ ...host, env: {} });
  const user = present(files.user(host)).map(
    (file): ClientPlace => ({
      scope: "user",
      file,
      isInRepository: !usual.includes(file) && isInRepository(file, host, project),
    }),
  );
  const shared = present(files.project.map((path) => join(project.root, path)))
    .filter((file) => !usual.some((own) => own === file.replace(realOrAsIs(host.home), () => host.home)))
    .map((file): ClientPlace => ({ scope: "project", file, isInRepository: true }));
  const local = hasLocalScope ? user.map((place): ClientPlace => ({ ...place, scope: "local" })) : [];
  return [...local, ...shared, ...user];
}

/** Whether a file lies in this project or in any repository, other than one that holds the home folder. */
export function isInRepository(file: string, host: Host, project: Project): boolean {
  const real = realTarget(file);
  const owners = [findProject(join(file, "..")), findProject(join(real, ".."))].filter(
    (owner) => owner.isRepository,
  );
  const roots = [...owners, ...(isInside(project.root, real) ? [project] : [])].map(({ root }) => root);
  return roots.some((root) => !isInside(root, realOrAsIs(host.home)));
}

/** One server in a client's file. */
export interface FoundServer extends OurEntry {
  readonly name: string;
  readonly raw: unknown;
}

/** The text of a client's file, with its servers. */
export interface ClientFile {
  readonly servers: readonly FoundServer[];
  /** The text with entries added or replaced, and all else kept. */
  withEntries(entries: Entries): string;
}

/** Throws `LINK_LEAVES_PROJECT`: a repository must not lead us to a file of the user's. */
export function assertPlaceIsSafe({ scope, file }: ClientPlace, project: Project): void {
  if (scope === "project") assertInsideProject(project, file);
}

/** Throws `CONFIG_SYNTAX`. */
export function parseClientFile(
  client: ClientName,
  place: ClientPlace,
  text: string,
  host: Host,
  project: Project,
): ClientFile {
  const format = FORMATS[client];
  const { file, scope } = place;
  const isToml = format.language === "toml";
  const parse = isToml
    ? parseTomlDocument
    : format.isGenerated?.(file)
      ? parseGeneratedDocument
      : parseDocument;
  const document = parse(text, file);
  const container =
    scope === "local" ? localContainers(document, project, host)[0] : containerIn(document, format.container);
  const found = Object.entries(serverMap(document, container));
  return {
    servers: found
      .filter(([name, raw]) => isServerKey(name, raw))
      .map(([name, raw]) => ({ name, raw, ...readServer(client, document, [...container, name]) })),
    withEntries: (entries) => (isToml ? setTables : setKeys)(text, file, container, entries),
  };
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
  if (repeated) {
    const reason = `is given twice, on lines ${repeated.lines.join(" and ")}; keep one`;
    return { losses: [{ path: repeated.path.slice(path.length).join("."), reason }] };
  }
  const { definition, losses } = fromClientEntry(client, valueAt(document.value, path));
  const isOff = definition && FORMATS[client].isSwitchedOff?.(document.value, path.at(-1) as string);
  return { definition: isOff ? { ...definition, disabled: true } : definition, losses };
}
