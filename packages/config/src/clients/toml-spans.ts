import { isRecord } from "@mcpyard/core";
import { parse } from "smol-toml";
import type { JsonPath } from "../jsonc/document.js";
import type { Draft } from "./format.js";
import type { EntrySpans, Span } from "./spans.js";
import { inlineToml, tomlPath, tomlTable } from "./toml.js";

/** A table's header, or a key with its value, up to the end of its line. */
interface Statement extends Span {
  readonly path: JsonPath;
  /** The table that a key stands in. Absent for a header. */
  readonly table?: JsonPath | undefined;
}

const STRING = String.raw`"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'`;
const TOKEN = new RegExp(String.raw`${STRING}|#[^\r\n]*|[[\]{}=\n]|[^\s"'#[\]{}=]+`, "g");

/** Finds entries in TOML that parses, which the parser cannot do. */
export function tomlSpans(text: string, newline: string): (path: JsonPath) => EntrySpans | undefined {
  const statements = statementsOf(text);
  return (path) => {
    const runs: Statement[] = [];
    let isInRun = false;
    for (const statement of statements) {
      const belongs = path.every((key, index) => statement.path[index] === key);
      if (belongs) runs.push(isInRun ? { ...(runs.pop() as Statement), end: statement.end } : statement);
      isInRun = belongs;
    }
    const [first, ...later] = runs;
    if (!first) return undefined;
    // A comment keeps the place of each later part, which could otherwise not go back there.
    const placeholder = (index: number) => `# Part ${index + 1} of ${tomlPath(path)} stood here.`;
    const placeholders: Span[] = [];
    for (let start = 0; start !== -1; ) {
      const comment = placeholder(placeholders.length + 1);
      start = text.indexOf(comment);
      if (start !== -1) placeholders.push({ start, end: start + comment.length });
    }
    // One has come to stand within the entry if the tables between have gone.
    const kept = placeholders.filter(
      ({ start }) => !runs.some((run) => run.start < start && start < run.end),
    );
    const textOf = ({ start, end }: Span) => text.slice(start, end);
    const written = (entry: Draft) =>
      first.table
        ? `${tomlPath(path.slice(first.table.length))} = ${inlineToml(entry)}`
        : tomlTable(path, entry).trimEnd().replaceAll("\n", newline);
    return {
      spans: [first, ...kept, ...later],
      write: (entry) => [written(entry), ...[...kept, ...later].map((_, index) => placeholder(index + 1))],
      update(entry) {
        const marks = placeholders.map(textOf);
        const comments = runs
          .flatMap((run) => textOf(run).match(TOKEN) ?? [])
          .filter((token) => token.startsWith("#") && !marks.includes(token));
        return [[...comments, written(entry)].join(newline), ...kept.map(textOf)];
      },
      restore: ([head, ...rest]) => [
        [head, ...rest.slice(kept.length)].join(newline),
        ...rest.slice(0, kept.length),
      ],
    };
  };
}

function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: JsonPath = [];
  let open: { start: number; end: number; keyEnd?: number } | undefined;
  let depth = 0;
  for (const { 0: token, index } of `${text}\n`.matchAll(TOKEN)) {
    if (token !== "\n") {
      if (!open && token.startsWith("#")) continue;
      open ??= { start: index, end: index };
      open.end = index + token.length;
      if (token === "=") open.keyEnd ??= index;
      depth += /^[[{]$/.test(token) ? 1 : /^[\]}]$/.test(token) ? -1 : 0;
    } else if (open && depth === 0) {
      const { start, end, keyEnd } = open;
      if (keyEnd === undefined) table = keysOf(text.slice(start, end));
      const keys = keyEnd === undefined ? undefined : keysOf(`${text.slice(start, keyEnd)}=0`);
      statements.push({ start, end, path: [...table, ...(keys ?? [])], table: keys && table });
      open = undefined;
    }
  }
  return statements;
}

/** The keys of TOML that has one path. */
function keysOf(line: string): string[] {
  const keys = [];
  for (let value: unknown = parse(line); isRecord(value); ) {
    const [pair] = Object.entries(value);
    if (pair) keys.push(pair[0]);
    value = pair?.[1];
  }
  return keys;
}
