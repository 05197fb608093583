import { isRecord } from "@mcpyard/core";
import { isCommentKey } from "../comment-key.js";
import { createEntry, invalidate, type Scope, type ServerEntry } from "../entry/entry.js";
import { looksLikeEntry } from "../entry/spellings.js";
import type { JsonDocument, JsonPath } from "../jsonc/document.js";
import type { Problem } from "../problem.js";

/** What one source contributes. */
export interface Layer {
  entries: ServerEntry[];
  problems: Problem[];
}

const WRAPPERS: JsonPath[] = [["mcpServers"], ["servers"], ["mcp_servers"], ["mcp", "servers"]];
const SETTINGS = ["projects", "profiles", "mcp", "inputs", "policy", "log", "callers"];

/** The value at a path, through own keys only. */
export function valueAt(root: unknown, path: JsonPath): unknown {
  return path.reduce(
    (value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    root,
  );
}

const unread = new WeakMap<Problem, unknown>();

export function problemAt(document: JsonDocument, path: JsonPath, message: string): Problem {
  const problem: Problem = {
    severity: "error",
    source: document.source,
    line: document.lineOf(path),
    message,
  };
  // The first value of a key that is given twice is not in the document.
  if (document.repeatedKeys.length === 0) unread.set(problem, [path.at(-1), valueAt(document.value, path)]);
  return problem;
}

/** The part of a file that a problem has left unread, as text, if that is known. */
export function unreadPart(problem: Problem): string | undefined {
  return unread.has(problem) ? JSON.stringify(unread.get(problem)) : undefined;
}

/** An edit looks at a few entries, and need not check the rest. */
export type Names = ReadonlySet<string>;

/** A key that looks like a comment is one, unless it holds an object. */
export function isServerKey(name: string, raw: unknown): boolean {
  return isRecord(raw) || !isCommentKey(name);
}

/** The entries of the name-to-entry map at `path`. */
export function readMap(document: JsonDocument, path: JsonPath, scope: Scope, only?: Names): Layer {
  const map = valueAt(document.value, path) ?? {};
  if (isRecord(map)) {
    const servers = Object.entries(map).filter(
      ([name, raw]) => isServerKey(name, raw) && (only?.has(name) ?? true),
    );
    return {
      entries: servers.map(([name, raw]) => createEntry(document, [...path, name], scope, raw)),
      problems: [],
    };
  }
  if (Array.isArray(map) && map.length === 0) return { entries: [], problems: [] };
  const message = `"${path.at(-1)}" must be an object that maps each name to its entry`;
  return { entries: [], problems: [problemAt(document, path, message)] };
}

/** The wrappers that a file uses. A server can itself be named "servers". */
function wrappersOf(document: JsonDocument): JsonPath[] {
  return WRAPPERS.filter((path) => {
    const value = valueAt(document.value, path);
    return value !== undefined && !looksLikeEntry(value);
  });
}

/** Where a new entry belongs: beside those that the file already has. */
export function containerOf(document: JsonDocument): JsonPath {
  const isFlat = isRecord(document.value) && Object.values(document.value).some(looksLikeEntry);
  return wrappersOf(document)[0] ?? (isFlat ? [] : ["mcpServers"]);
}

/** A file's servers: under `mcpServers` or `servers`, or with no wrapper. */
export function readServers(document: JsonDocument, scope: Scope, only?: Names): Layer {
  const root = document.value ?? {};
  if (!isRecord(root) || (wrappersOf(document).length === 0 && looksLikeEntry(root))) {
    const message = 'expected {"mcpServers": {"NAME": {…}}}, with a name for each server';
    return { entries: [], problems: [problemAt(document, [], message)] };
  }
  const wrappers = wrappersOf(document);
  const layers = wrappers.map((path) => readMap(document, path, scope, only));
  const loose: Layer = { entries: [], problems: [] };
  for (const [key, value] of Object.entries(root)) {
    if (!isRecord(value) || wrappers.some(([first]) => first === key)) continue;
    if (looksLikeEntry(value)) loose.entries.push(createEntry(document, [key], scope, value));
    else if (!SETTINGS.includes(key) && Object.values(value).some(looksLikeEntry)) {
      loose.problems.push(
        problemAt(document, [key], `the servers under "${key}" are not read; name it "mcpServers"`),
      );
    } else if (wrappers.length === 0 && scope !== "user" && key !== "policy")
      loose.entries.push(createEntry(document, [key], scope, value));
  }
  return joinMaps(document, [...layers, loose], wrappers);
}

/** Joins the maps of one scope in one file. A name or key that is given twice, differently, is ambiguous. */
export function joinMaps(document: JsonDocument, layers: Layer[], containers: JsonPath[]): Layer {
  const problems = layers.flatMap((layer) => layer.problems);
  const byName = new Map<string, ServerEntry>();
  for (const entry of layers.flatMap((layer) => layer.entries)) {
    const first = byName.get(entry.name);
    if (!first) byName.set(entry.name, entry);
    else if (first.problem || entry.problem || first.digest() !== entry.digest()) {
      const message = `is defined twice, on lines ${first.line()} and ${entry.line()}; keep one`;
      byName.set(entry.name, invalidate(first, problemAt(document, entry.path, message)));
    }
  }
  const startsWith = (path: JsonPath, prefix: JsonPath) => prefix.every((key, index) => path[index] === key);
  for (const { path, lines } of document.repeatedKeys) {
    const problem = problemAt(
      document,
      path,
      `"${path.at(-1)}" is given twice, on lines ${lines.join(" and ")}; keep one`,
    );
    const entry = path.map((key) => byName.get(key)).find((found) => found && startsWith(path, found.path));
    if (entry) byName.set(entry.name, invalidate(entry, problem));
    else if (containers.some((container) => startsWith(container, path))) problems.push(problem);
  }
  return { entries: [...byName.values()], problems };
}
