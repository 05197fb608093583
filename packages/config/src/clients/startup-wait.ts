// Codex begins a turn after one second, with whichever servers are ready. A bridge's own start would use that up.
import { layoutOf } from "../jsonc/edit.js";
import { valueAt } from "../sources/server-map.js";
import { type ClientName, FORMATS } from "./formats/index.js";
import { parseTomlDocument } from "./toml-file.js";

/** Enough for many bridges on a busy machine. It is also what a server that hangs costs the first turn. */
const WAIT_MS = 10_000;

/** A byte-order mark and an editor's directives, such as `#:schema`, have to stay first. */
const HEAD = /^\ufeff?(#:.*\r?\n)*/;

type Author = "migrate" | "export";

const lineFor = (key: string, author: Author) =>
  `${key} = ${WAIT_MS} # Added by ${author}, so that a turn waits for the bridges.`;

/** The text of a client's file, with a line that lets its bridges start in time. A value of the user's stays. */
export function withStartupWait(client: ClientName, text: string, file: string, author: Author): string {
  const key = FORMATS[client].startupWaitKey;
  if (!key || valueAt(parseTomlDocument(text, file).value, [key]) !== undefined) return text;
  return text.replace(HEAD, (head) => head + lineFor(key, author) + layoutOf(text).newline);
}

/** The reverse, unless the user has edited that line. */
export function withoutStartupWait(client: ClientName, text: string, author: Author): string {
  const key = FORMATS[client].startupWaitKey;
  if (!key) return text;
  const line = lineFor(key, author);
  return text.replace(`${line}\r\n`, "").replace(`${line}\n`, "");
}
