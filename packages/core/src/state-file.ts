import * as z from "zod/mini";
import { YardError } from "./errors.js";
import { isRecord } from "./json.js";
import { readTextFile } from "./read-file.js";
import { updateFile } from "./update-file.js";

/** A private JSON file that carries a format version. A damaged or newer one is never overwritten. */
export interface StateFile<T> {
  readonly path: string;
  /** Throws `STATE_CORRUPT` or `STATE_TOO_NEW`. A missing file reads as the empty state. */
  read(): T;
  /** Locks and reads the file, lets `change` mutate the state, and saves it if it differs. */
  update(change: (state: T) => void): Promise<void>;
}

/** The version and shape of a state file. */
export interface StateFormat<T> {
  version: number;
  /**
   * Describes the file's keys other than `version`. Loose objects keep keys that it does not know. It is read only
   * when there is a file, so a getter spares most starts the making of it.
   */
  schema: z.core.$ZodType<T>;
  empty(): T;
}

/** A JSON file that is changed under a lock. A damaged or newer one is reported, and never overwritten. */
export function stateFile<T extends object>(path: string, format: StateFormat<T>): StateFile<T> {
  const { version } = format;
  const serialize = (state: T) => `${JSON.stringify({ version, ...state }, null, 2)}\n`;

  function parse(text: string | undefined): T {
    if (text === undefined) return format.empty();
    let json: unknown;
    try {
      json = JSON.parse(text.trimStart());
    } catch {
      // Reported below, without the parser's message, which would quote stored secrets.
    }
    if (isRecord(json) && typeof json.version === "number" && json.version > version) {
      throw new YardError("STATE_TOO_NEW", `${path}: written by a newer release (format ${json.version})`, {
        remedy: { action: "upgrade" },
      });
    }
    const parsed = isRecord(json) && json.version === version ? z.safeParse(format.schema, json) : undefined;
    if (parsed?.success) return parsed.data;
    throw new YardError("STATE_CORRUPT", `${path}: damaged, so it was left as it is`, {
      hint: "Restore it from a backup, or move it away to start afresh.",
    });
  }

  return {
    path,
    read: () => parse(readTextFile(path)),
    async update(change) {
      await updateFile(path, (text) => {
        const state = parse(text);
        const before = serialize(state);
        change(state);
        const after = serialize(state);
        return after === before ? text : after;
      });
    },
  };
}
