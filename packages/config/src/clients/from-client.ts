import { isRecord, mapValues } from "@mcpyard/core";
import { readEntry } from "../entry/definition.js";
import { EntryFault } from "../entry/fault.js";
import type { ServerDefinition } from "../entry/schema.js";
import { valueAt } from "../sources/server-map.js";
import { isEmpty, mapTexts, put, take } from "./draft.js";
import type { Draft, Format, Loss } from "./format.js";
import { type ClientName, FORMATS } from "./formats/index.js";
import { NO_VARIABLES, readText } from "./syntax.js";
import { VERBATIM_KEYS } from "./to-client.js";
import { changeFolderByKey } from "./working-folder.js";

const NO_SUCH_SETTING = "there is no such setting here";

/** A client's entry in our format. */
export interface OurEntry {
  /** Absent if the entry is not valid; `losses` then says why. */
  readonly definition?: ServerDefinition;
  readonly losses: readonly Loss[];
}

/** Translates one entry of a client's file. The result is inert, like any other entry. */
export function fromClientEntry(client: ClientName, raw: unknown): OurEntry {
  const losses: Loss[] = [];
  const lose = (path: string, reason: string) => void losses.push({ path, reason });
  try {
    const draft = isRecord(raw) ? readDraft(FORMATS[client], raw, lose) : raw;
    const { definition, extras, warnings } = readEntry(draft);
    for (const [key, value] of Object.entries(extras)) {
      const warning = warnings.find(({ path }) => path[0] === key);
      if (!isEmpty(value)) lose(key, warning?.message ?? NO_SUCH_SETTING);
    }
    for (const { path } of warnings)
      if (path[0] === "oauth" && valueAt(definition, path) === undefined)
        lose(path.join("."), NO_SUCH_SETTING);
    return { definition: changeFolderByKey(definition), losses };
  } catch (fault) {
    if (!(fault instanceof EntryFault)) throw fault;
    return { losses: [{ path: fault.path.join("."), reason: fault.message }] };
  }
}

/** Keys that the format does not list pass as they are, since people write more than a client documents. */
function readDraft(format: Format, raw: Draft, lose: (path: string, reason: string) => void): Draft {
  const rest = { ...raw };
  const moved = format.fields.map((field) => ({ ...field, value: take(rest, field.theirs ?? field.ours) }));
  const translate = (value: unknown, key: string, plain = false) =>
    VERBATIM_KEYS.includes(key)
      ? value
      : mapTexts(value, key, (text, path) =>
          readText(text, plain ? NO_VARIABLES : format.syntax, (reason) => lose(path, reason)),
        );
  const draft = mapValues(rest, (value, key) => translate(value, key));
  for (const { ours, plain, value, read = (same: unknown) => same } of moved) {
    if (value !== undefined && value !== null) put(draft, ours, translate(read(value), ours, plain));
  }
  return format.read?.(draft, lose) ?? draft;
}
