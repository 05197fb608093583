import { isRecord, LineReader, quietly } from "@mcpyard/core";

export const MAX_EVENT_BYTES = 16 * 1024 * 1024;

/** Finds the JSON objects in an agent's output, a line each. */
export function eventLines(
  onEvent: (event: Record<string, unknown>) => void,
  onTooLarge: () => void,
): LineReader {
  function onLine(line: Buffer): void {
    const text = line.toString();
    // Agents and their wrappers also print banners.
    const event: unknown = text.startsWith("{") && quietly(() => JSON.parse(text));
    if (isRecord(event)) onEvent(event);
  }
  return new LineReader(MAX_EVENT_BYTES, { onLine, onTooLarge });
}
