import { isDeepStrictEqual } from "node:util";
import { isRecord, quietly, setOwn, YardError } from "@mcpyard/core";
import { parse, TomlError } from "smol-toml";
import type { JsonDocument, JsonPath } from "../jsonc/document.js";
import { ConfigSyntaxError } from "../jsonc/parse.js";
import { valueAt } from "../sources/server-map.js";
import { tomlPairs, tomlTable } from "./toml.js";

const parseToml = (text: string) => parse(text.replace(/^\ufeff/, ""), { integersAsBigInt: "asNeeded" });

export function parseTomlDocument(text: string, source: string): JsonDocument {
  try {
    return { source, value: parseToml(text), repeatedKeys: [], lineOf: () => undefined };
  } catch (error) {
    // The rest of the parser's message quotes the file.
    throw error instanceof TomlError
      ? new ConfigSyntaxError(source, error.line, `${error.message.split("\n")[0]}`)
      : error;
  }
}

/** Writes each entry as a table under `container`, in place of the one of its name. All else stays, comments too. */
export function setTables(
  text: string,
  source: string,
  container: JsonPath,
  entries: Readonly<Record<string, Record<string, unknown>>>,
): string {
  const newline = /\r?\n/.exec(text)?.[0] ?? "\n";
  const tables = new Map(
    Object.entries(entries).map(([name, entry]) => [name, tomlTable([...container, name], entry)]),
  );
  const unwritten = new Map(tables);
  let result = "";
  let isReplaced = false;
  let isInContainer = false;
  for (const line of text.split(/(?<=\n)/)) {
    const header = /^\s*\[/.test(line) ? quietly(() => parseToml(line)) : undefined;
    const [name] = Object.keys(valueAt(header, container) ?? {});
    if (header) isReplaced = name !== undefined && tables.has(name);
    if (header) isInContainer = name === undefined && valueAt(header, container) !== undefined;
    const [inline] =
      isInContainer && /^[^=#]*=\s*\{/.test(line) ? Object.keys(quietly(() => parseToml(line)) ?? {}) : [];
    if (inline !== undefined && unwritten.delete(inline)) {
      result += `${[...tomlPairs({ [inline]: entries[inline] }), ...commentOf(line)].join(" ")}${newline}`;
      continue;
    }
    if (name !== undefined) {
      result += unwritten.get(name)?.replaceAll("\n", newline) ?? "";
      unwritten.delete(name);
    }
    if (!isReplaced || /^\s*(#|$)/.test(line)) result += line;
    else for (const comment of commentOf(line)) result += comment + newline;
  }
  for (const table of unwritten.values()) {
    const gap = result.trim() === "" ? "" : result.endsWith("\n") ? newline : newline.repeat(2);
    result += gap + table.replaceAll("\n", newline);
  }

  // Lines alone can mislead, as inside a multi-line string, so the parser has the last word.
  const expected = parseToml(text);
  const written = parseToml([...tables.values()].join(""));
  const servers = valueAt(expected, container);
  for (const name of tables.keys())
    if (isRecord(servers)) setOwn(servers, name, valueAt(written, [...container, name]));
  if (!servers) Object.assign(expected, written);
  if (
    isDeepStrictEqual(
      quietly(() => parseToml(result)),
      expected,
    )
  )
    return result;
  throw new YardError(
    "CONFIG_SHAPE",
    `${source}: its servers are not plain [${container.join(".")}.NAME] tables`,
    {
      hint: "The file was left as it is. Export as text, and paste the result in.",
    },
  );
}

/** The comment that ends a line, if one does. */
function commentOf(line: string): string[] {
  const tokens = line.match(/"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?|#.*/g) ?? [];
  return tokens.filter((token) => token.startsWith("#"));
}
