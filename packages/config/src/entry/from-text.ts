import { isRecord, YardError } from "@mcpyard/core";
import { parseDocument } from "../jsonc/document.js";
import { ConfigSyntaxError } from "../jsonc/parse.js";
import { readServers, valueAt } from "../sources/server-map.js";
import { looksLikeEntry } from "./spellings.js";

/**
 * The entry in JSON that someone pasted: a bare one, `"name": {…}`, or a README's whole `mcpServers` block, from
 * which the only entry, or the one called `name`, is taken. Throws `ENTRY_INVALID`.
 */
export function parseEntryText(text: string, name: string): unknown {
  const invalid = (reason: string) => new YardError("ENTRY_INVALID", `Invalid server entry: ${reason}`);
  let document: ReturnType<typeof parseDocument>;
  try {
    document = parseDocument(/^\s*"[^"]*"\s*:/.test(text) ? `{${text}\n}` : text, "JSON");
  } catch (error) {
    throw error instanceof ConfigSyntaxError
      ? invalid(`line ${error.line} of the JSON: ${error.reason}`)
      : error;
  }
  const [repeated] = document.repeatedKeys;
  if (repeated) throw invalid(`"${repeated.path.at(-1)}" is given twice; keep one`);
  if (!isRecord(document.value) || looksLikeEntry(document.value)) return document.value;
  const entries = readServers(document, "user").entries;
  const chosen = entries.length === 1 ? entries[0] : entries.find((entry) => entry.name === name);
  if (!chosen && entries.length > 1)
    throw invalid(`the JSON holds several servers, and none is named "${name}"`);
  return chosen ? valueAt(document.value, chosen.path) : document.value;
}
