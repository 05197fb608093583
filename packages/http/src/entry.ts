import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { EventStream } from "./event-stream.js";
import { senderOf, whenInvalid, whenRevoked } from "./identity.js";
import { type Reply, toReply } from "./reply.js";

/** The SDK's own way of serving HTTP. */
export type Entry = Pick<McpHttpHandler, "fetch" | "close">;

export interface EntryRequest {
  request: Request;
  parsedBody: unknown;
  keepAliveMs: number;
  /** It waits for changes, and so has no end of its own. */
  listens: boolean;
  /** Called once the answer is complete, or lost. */
  done(): void;
}

/** An entry's answer. Its streams queue without limit, so they are read at once into one of ours. */
export async function answerFrom(
  entry: Entry,
  { request, parsedBody, keepAliveMs, listens, done }: EntryRequest,
): Promise<Reply> {
  const sender = senderOf(request);
  const response = await entry.fetch(request, { parsedBody, authInfo: sender?.authInfo }).catch((error) => {
    done();
    throw error;
  });
  if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
    done();
    return toReply(response);
  }
  const reader = response.body.getReader();
  const cancel = () => void reader.cancel().catch(() => {});
  const stream = new EventStream(keepAliveMs, cancel);
  const release = (listens ? whenInvalid : whenRevoked)(sender, cancel);
  const copy = async () => {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      stream.write(Buffer.from(next.value).toString());
    }
  };
  const finish = () => {
    release();
    stream.end();
    done();
  };
  copy().then(finish, finish);
  return stream.reply;
}
