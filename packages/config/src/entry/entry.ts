import type { JsonDocument, JsonPath } from "../jsonc/document.js";
import type { Problem } from "../problem.js";
import { type EntryContent, entryDigest, readEntry } from "./definition.js";
import { EntryFault } from "./fault.js";

/** Highest precedence first. `cli` is `--mcp-config`, and `claude` is synced from Claude. */
export const SCOPES = ["cli", "local", "project", "user", "host", "claude"] as const;

/** Where an entry comes from. `SCOPES` has their precedence. */
export type Scope = (typeof SCOPES)[number];

interface EntryPlace {
  readonly name: string;
  readonly scope: Scope;
  /** The file, or the label of a source that is no file. */
  readonly source: string;
  /** The keys that lead to the entry in its file. */
  readonly path: JsonPath;
  line(): number | undefined;
  /** The entry as it stands in its file, secrets included. */
  written?(): unknown;
}

/** An entry that could run, if the trust gate lets it. */
export interface ValidEntry extends EntryPlace, EntryContent {
  readonly problem?: undefined;
  readonly warnings: readonly Problem[];
  /** Switched off, for this project, in the client that it is synced from. */
  readonly switchedOff?: boolean;
  /** See `entryDigest`. */
  digest(): string;
}

/** An entry that cannot be used, and why. */
export interface InvalidEntry extends EntryPlace {
  readonly definition?: undefined;
  readonly problem: Problem;
}

/** One server in one file. It is inert: only `@mcpyard/trust` can make something of it that runs. */
export type ServerEntry = ValidEntry | InvalidEntry;

export function createEntry(document: JsonDocument, path: JsonPath, scope: Scope, raw: unknown): ServerEntry {
  const { source } = document;
  const place = {
    name: path.at(-1) as string,
    scope,
    source,
    path,
    line: () => document.lineOf(path),
    written: () => raw,
  };
  const problemAt = (keys: JsonPath, message: string, severity: Problem["severity"]): Problem => ({
    severity,
    source,
    message,
    get line() {
      return document.lineOf([...path, ...keys]);
    },
  });
  try {
    if (place.name.trim() === "") throw new EntryFault("needs a name");
    const { definition, extras, warnings } = readEntry(raw);
    let digest: string | undefined;
    return {
      ...place,
      definition,
      extras,
      warnings: warnings.map((warning) => problemAt(warning.path, warning.message, "warning")),
      digest: () => (digest ??= entryDigest({ definition, extras })),
    };
  } catch (fault) {
    if (!(fault instanceof EntryFault)) throw fault;
    return { ...place, problem: problemAt(fault.path, fault.message, fault.severity) };
  }
}

export function invalidate(
  { name, scope, source, path, line, written }: ServerEntry,
  problem: Problem,
): InvalidEntry {
  return { name, scope, source, path, line, written, problem };
}
