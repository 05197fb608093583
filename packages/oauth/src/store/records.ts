import { isRecord, quietly, YardError } from "@mcpyard/core";
import * as z from "zod/mini";

const RECORD_VERSION = 1;

/** A stored record, or `undefined` for a damaged one. Throws `STATE_TOO_NEW`, which names `subject`. */
export function readRecord<T>(text: string, schema: z.core.$ZodType<T>, subject: string): T | undefined {
  const json = parseJson(text);
  if (isRecord(json) && Number(json.version) > RECORD_VERSION) {
    throw new YardError("STATE_TOO_NEW", `${subject} was stored by a newer release`, {
      remedy: { action: "upgrade" },
    });
  }
  return z.safeParse(schema, json).data;
}

export function writeRecord(record: object): string {
  return JSON.stringify({ version: RECORD_VERSION, ...record });
}

/** `undefined` for anything but JSON. The parser's own message would quote the secrets in it. */
export function parseJson(text: string): unknown {
  return quietly(() => JSON.parse(text));
}
