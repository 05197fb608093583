import type { YardError } from "@mcpyard/core";
import { messageLines } from "../session/lines.js";

export interface EventHooks {
  maxBytes: number;
  tooLarge(): YardError;
  /** An event was dropped from the stream, which goes on. */
  onDropped(id: number | undefined): void;
  /** Takes the data of a message event, and says whether that was an answer. */
  onData(data: string): boolean;
}

/** Tells the SDK that a stream has had its answer, and need not be resumed. It is for no request. */
const ANSWERED = 'data: {"jsonrpc":"2.0","id":-1,"result":{}}\n';

/**
 * Takes the messages out of an event stream, none larger than the limit. What is left is for the SDK: the
 * ids and delays by which it resumes the stream, and other kinds of event.
 */
export function takeMessages(
  body: ReadableStream<Uint8Array>,
  hooks: EventHooks,
): ReadableStream<Uint8Array> {
  let left = "";
  let event = { data: [] as string[], others: "", size: 0, isMessage: true };
  let isResumable = false;

  function endEvent(): void {
    const { data, others, isMessage } = event;
    event = { data: [], others: "", size: 0, isMessage: true };
    if (!isMessage) left += `${others}${data.map((line) => `data:${line}\n`).join("")}\n`;
    else if (data.length > 0 && hooks.onData(data.join("\n")) && isResumable)
      left += `${others}${ANSWERED}\n`;
    else if (others) left += `${others}data:\n\n`;
  }

  function addLine(line: string): void {
    event.size += line.length;
    // An event may spread over many lines, and then it cannot be skipped.
    if (event.size > hooks.maxBytes + 1024) throw hooks.tooLarge();
    if (line === "") endEvent();
    else if (line.startsWith("data:")) event.data.push(line.slice(5));
    else if (/^(id|retry):|^event:(?! ?(message)?$)/.test(line)) {
      event.others += `${line}\n`;
      event.isMessage &&= !line.startsWith("event:");
      isResumable ||= line.startsWith("id:");
    }
  }

  const lines = messageLines(hooks.maxBytes, {
    onLine(bytes) {
      const text = bytes.toString().replace(/^\uFEFF/, "");
      const length = text.length - (text.endsWith("\r\n") ? 2 : text.endsWith("\n") ? 1 : 0);
      for (const line of text.slice(0, length).split("\r")) addLine(line);
    },
    onTooLarge: hooks.onDropped,
  });

  // As `pipeThrough`, whose two streams and pipe cost more than the rest of a small call.
  const reader = body.getReader();
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    try {
      let isDone = false;
      while (left === "" && !isDone) {
        const { value } = await reader.read();
        isDone = value === undefined;
        if (value) lines.push(Buffer.from(value.buffer, value.byteOffset, value.byteLength));
      }
      // Some servers end the stream without ending its last event. One that was cut is no JSON.
      if (isDone) lines.flush();
      if (isDone && event.isMessage && event.data.length > 0) {
        event.others = "";
        endEvent();
      }
      if (left !== "") controller.enqueue(Buffer.from(left));
      left = "";
      if (isDone) controller.close();
    } catch (error) {
      reader.cancel().catch(() => {});
      throw error;
    }
  }
  // Nothing is read before the SDK reads, by when it has taken the session's id from the headers.
  return new ReadableStream({ pull, cancel: (reason) => reader.cancel(reason) }, { highWaterMark: 0 });
}
