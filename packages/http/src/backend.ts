import type { Reply } from "./reply.js";

/** What answers the requests that the guards have passed, once their bodies have been read. */
export interface Backend {
  readonly runningCalls: number;
  post(body: unknown, request: Request): Reply | Promise<Reply>;
  /** Any method but POST. */
  withoutBody(request: Request): Reply | Promise<Reply>;
  /** Ends the streams that wait for changes. */
  endStreams(): void;
  close(): Promise<void>;
}
