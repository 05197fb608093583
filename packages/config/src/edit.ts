import {
  type Host,
  type HostOptions,
  printable,
  resolveHost,
  setOwn,
  updateFile,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { literalSecrets, possibleSecrets } from "@mcpyard/core/secrets";
import { entryJson, parseEntry } from "./entry/definition.js";
import type { ServerEntry } from "./entry/entry.js";
import { type JsonDocument, type JsonPath, parseDocument } from "./jsonc/document.js";
import { removeKey, setKeys } from "./jsonc/edit.js";
import { assertInsideProject, findProject, type Project, projectFile } from "./project.js";
import { containerOf, readServers, valueAt } from "./sources/server-map.js";
import { localContainers, readLocalServers } from "./sources/user-config.js";

/** The scopes that mcpyard writes. */
export const WRITABLE_SCOPES = ["local", "project", "user"] as const;

/** A scope whose file can be edited. */
export type WritableScope = (typeof WRITABLE_SCOPES)[number];

/** Which scope to edit. */
export interface EditOptions extends HostOptions {
  scope: WritableScope;
}

/** Where to add an entry, and what to do if its name is taken. */
export interface AddOptions extends EditOptions {
  /** What to do with a name that the scope already has. Default: `fail`, with `SERVER_EXISTS`. */
  ifExists?: "fail" | "replace" | "skip";
}

/** The file that was edited, and the names whose entries changed. */
export interface EditResult {
  readonly file: string;
  /** The names that were written or removed. */
  readonly changed: readonly string[];
}

/** What was added, and the entries that it replaced. */
export interface AddResult extends EditResult {
  /** The entries that `ifExists: "replace"` overwrote. */
  readonly replaced: readonly ServerEntry[];
}

/**
 * An entry as `addServers` would write it to a scope. Throws `NAME_INVALID`, `ENTRY_INVALID`, or
 * `SECRET_IN_PROJECT` for a literal secret bound for `.mcp.json`.
 */
export function prepareEntry(name: string, raw: unknown, scope: WritableScope): Record<string, unknown> {
  if (name.trim() !== name || printable(name) !== name || !/^[^-].{0,127}$/u.test(name)) {
    throw new YardError("NAME_INVALID", `"${printable(name)}" cannot name a server`, {
      hint: 'A name has 1 to 128 visible characters and does not start with "-".',
    });
  }
  const parsed = parseEntry(raw);
  const json = entryJson(parsed);
  if (scope !== "project") return json;
  const secrets = literalSecrets(json);
  if (secrets.length > 0) {
    throw new YardError(
      "SECRET_IN_PROJECT",
      `"${name}" holds a literal secret in ${secrets.join(", ")}, and .mcp.json is shared`,
      {
        hint: "Refer to a variable instead, as '${NAME}' (in single quotes in a shell).",
        remedy: { action: "set", option: "scope", value: "local", goal: "keep it to yourself" },
      },
    );
  }
  // Other clients that read this file need the type.
  return { type: parsed.definition.type, ...json };
}

/** Adds entries by name, all in one atomic write or not at all. A project entry stays pending. */
export async function addServers(
  servers: Readonly<Record<string, unknown>>,
  options: AddOptions,
): Promise<AddResult> {
  const { scope, ifExists = "fail" } = options;
  const prepared = Object.entries(servers).map(
    ([name, raw]) => [name, prepareEntry(name, raw, scope)] as const,
  );
  const replaced: ServerEntry[] = [];
  const mayHoldSecret = prepared.some(([, json]) => possibleSecrets(json).length > 0);
  const add = (text: string, file: ScopeFile, changed: string[]) => {
    replaced.length = 0;
    const existing = new Map(file.read(text, Object.keys(servers)).map((entry) => [entry.name, entry]));
    const forNew = file.container(text);
    // One edit for each object that changes, since each edit parses the file.
    const byContainer = new Map<string, Record<string, unknown>>();
    for (const [name, json] of prepared) {
      const old = existing.get(name);
      if (old && ifExists === "skip") continue;
      if (old && ifExists === "fail") {
        throw new YardError("SERVER_EXISTS", `"${name}" already exists in ${scope} scope (${file.path})`, {
          hint: "Choose another name.",
          remedy: { action: "set", option: "ifExists", value: "replace", goal: "replace it" },
        });
      }
      if (!old && file.holds(text, [...forNew, name])) {
        throw new YardError("CONFIG_SHAPE", `${file.path}: "${name}" is already there, and is no server`, {
          hint: "Choose another name.",
        });
      }
      changed.push(name);
      if (old) replaced.push(old);
      const container = JSON.stringify(old?.path.slice(0, -1) ?? forNew);
      const values = byContainer.get(container) ?? {};
      setOwn<unknown>(values, name, json);
      byContainer.set(container, values);
    }
    return [...byContainer].reduce(
      (result, [container, values]) => setKeys(result, file.path, JSON.parse(container), values),
      text,
    );
  };
  return { ...(await editScope(options, add, mayHoldSecret)), replaced };
}

/** Adds one entry, in any accepted spelling. */
export function addServer(name: string, entry: unknown, options: AddOptions): Promise<AddResult> {
  return addServers({ [name]: entry }, options);
}

/** Removes an entry, valid or not. Throws `SERVER_UNKNOWN`. */
export function removeServer(name: string, options: EditOptions): Promise<EditResult> {
  return editScope(options, (text, file, changed) => {
    const find = (current: string) => file.read(current, [name]).find((entry) => entry.name === name);
    let result = text;
    for (let entry = find(result); entry; entry = find(result))
      result = removeKey(result, file.path, entry.path);
    if (result === text)
      throw new YardError("SERVER_UNKNOWN", `No server named "${name}" in ${options.scope} scope`);
    changed.push(name);
    return result;
  });
}

/** Sets `mcpSyncFromClaude`, and resolves to the file. */
export async function setSyncFromClaude(on: boolean, options: HostOptions = {}): Promise<string> {
  const file = yardPaths(resolveHost(options)).configFile;
  await updateFile(file, (text = "") => setKeys(text, file, [], { mcpSyncFromClaude: on }));
  return file;
}

type ScopeFile = ReturnType<typeof scopeFile>;

function scopeFile(scope: WritableScope, project: Project, host: Host) {
  const path = scope === "project" ? projectFile(project) : yardPaths(host).configFile;
  let last: { text: string; document: JsonDocument } | undefined;
  function parse(text: string): JsonDocument {
    if (last?.text !== text) last = { text, document: parseDocument(text, path) };
    return last.document;
  }
  return {
    path,
    parse,
    read: (text: string, names: string[]): ServerEntry[] =>
      (scope === "local"
        ? readLocalServers(parse(text), project, host, new Set(names))
        : readServers(parse(text), scope, new Set(names))
      ).entries,
    holds: (text: string, keys: JsonPath) => valueAt(parse(text).value, keys) !== undefined,
    container: (text: string) =>
      scope === "local" ? localContainers(parse(text), project, host)[0] : containerOf(parse(text)),
  };
}

async function editScope(
  options: EditOptions,
  edit: (text: string, file: ScopeFile, changed: string[]) => string,
  isPrivate = false,
): Promise<EditResult> {
  const host = resolveHost(options);
  const project = findProject(host.cwd, host.home);
  const file = scopeFile(options.scope, project, host);
  const isShared = options.scope === "project";
  if (isShared) assertInsideProject(project, file.path);
  const changed: string[] = [];
  await updateFile(
    file.path,
    (text) => {
      changed.length = 0;
      const edited = edit(text ?? "", file, changed);
      if (changed.length === 0) return text;
      // An entry that is just within the limits by itself can put the whole file past them.
      file.parse(edited);
      return edited;
    },
    { mode: isShared ? 0o644 : 0o600, isPrivate: () => !isShared && isPrivate },
  );
  return { file: file.path, changed };
}
