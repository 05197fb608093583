import type { YardError } from "@mcpyard/core";
import type { JSONRPCMessage, RequestId, Transport } from "@modelcontextprotocol/client";

/** What a wire tells its session, beyond messages. */
export interface WireHooks {
  /** The server is gone. */
  onLost(error: YardError): void;
  /** The server has forgotten the protocol session. */
  onExpired(): void;
  /** Notifications may have been missed. */
  onGap(): void;
  /** The server has answered every cancelled request after all, so it is no longer at work on any. */
  onCancelledAnswered(): void;
  /** A request of the server's has come on the stream of the call that was sent with that `relatedRequestId`. */
  onOrigin(request: object, key: unknown): void;
  /** The server has ended without answering the question for its revisions. */
  onProbeFatal(): void;
}

/** The way to one server. A handshake can be tried on it several times. */
export interface Wire {
  readonly kind: "stdio" | "http" | "sse";
  readonly pid?: number | undefined;
  readonly joined?: boolean | undefined;
  /** A transport for one more try. Closing it leaves a server's process running. */
  transport(): Transport;
  /** Why the server is unreachable, when the wire knows better than the SDK does. */
  failure(): YardError | undefined;
  /** Whether the server was asked for its protocol revisions and never answered. */
  readonly ignoredProbe?: boolean;
  /** Switches to another way of reaching the server, if the error calls for one. */
  fallBack?(error: unknown): boolean;
  /** `mayHaveWritten` gives a process time to save its work. */
  close(mayHaveWritten?: boolean): Promise<void>;
}

export const isModernRevision = (version: string): boolean => version >= "2026-07-28";

/** Ends one request with our own error, which travels as the `data` of an answer. */
export function failedAnswer(id: RequestId, error: YardError): JSONRPCMessage {
  return { jsonrpc: "2.0", id, error: { code: -32603, message: error.message, data: error } };
}

/** The SDK throws on some garbage, such as JSON too deep to quote, and in a stream's handler that would end the host. */
export function deliver(receive: Transport["onmessage"], message: JSONRPCMessage): void {
  try {
    receive?.(message);
  } catch {
    // It was no answer to anything, or the SDK would have used it.
  }
}
