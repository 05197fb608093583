import type { YardError } from "@mcpyard/core";
import { messageLines } from "../session/lines.js";
import type { Body } from "./exchange.js";

/** Where a stream has got to, by which it is resumed. */
export interface StreamPosition {
  lastEvent?: string;
  /** How long the server wants us to wait before that. */
  retryMs?: number;
}

export interface EventHooks {
  maxBytes: number;
  tooLarge(): YardError;
  /** An event was dropped from the stream, which goes on. */
  onDropped(id: number | undefined): void;
  onEvent(type: string, data: string): void;
}

/** Reads server-sent events to the end of a body, none larger than the limit. */
export async function readEvents(body: Body, position: StreamPosition, hooks: EventHooks): Promise<void> {
  let type = "";
  let data: string | undefined;
  let id: string | undefined;
  let size = 0;

  function endEvent(): void {
    if (id) position.lastEvent = id;
    if (data) hooks.onEvent(type || "message", data);
    type = "";
    data = id = undefined;
    size = 0;
  }

  function addLine(line: string): void {
    if (line === "") endEvent();
    const colon = line.indexOf(":");
    if (colon < 1) return;
    size += line.length;
    // An event may spread over many lines, and then it cannot be skipped.
    if (size > hooks.maxBytes + 1024) throw hooks.tooLarge();
    const field = line.slice(0, colon);
    const value = line.slice(line[colon + 1] === " " ? colon + 2 : colon + 1);
    if (field === "data") data = data === undefined ? value : `${data}\n${value}`;
    else if (field === "event") type = value;
    else if (field === "id") id = value;
    else if (field === "retry" && /^\d{1,9}$/.test(value)) position.retryMs = Number(value);
  }

  const lines = messageLines(hooks.maxBytes, {
    onLine(bytes) {
      const text = bytes.toString();
      const end = text.length - (text.endsWith("\r\n") ? 2 : text.endsWith("\n") ? 1 : 0);
      const line = text.slice(text.startsWith("\uFEFF") ? 1 : 0, end);
      if (line.includes("\r")) line.split("\r").forEach(addLine);
      else addLine(line);
    },
    onTooLarge: hooks.onDropped,
  });
  await body.read((chunk) => lines.push(chunk));
  // Some servers end the stream without ending its last event. One that was cut is no JSON, and has no place.
  lines.flush();
  id = undefined;
  endEvent();
}
