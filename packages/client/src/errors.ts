import { printable, YardError } from "@mcpyard/core";

/** A request that the server itself refused. Its code is `SERVER_ERROR`. */
export class ServerError extends YardError {
  /** The JSON-RPC error, with secrets masked in its message. */
  readonly rpc: { readonly code: number; readonly message: string; readonly data?: unknown };

  constructor(server: string, rpc: ServerError["rpc"]) {
    super("SERVER_ERROR", `${quoted(server)} answered with an error: ${rpc.message}`);
    this.rpc = rpc;
  }
}

/** A name for a message. */
export function quoted(name: string): string {
  return `"${printable(name.length > 200 ? `${name.slice(0, 200)}…` : name)}"`;
}

/** An error and its causes, outermost first. */
export function causesOf(error: unknown): unknown[] {
  const chain = [error];
  for (let link = error; link instanceof Error && link.cause && chain.length < 8; link = link.cause) {
    chain.push(link.cause);
  }
  return chain;
}

export function tooLargeError(server: string, maxBytes: number): YardError {
  const limit = maxBytes % 2 ** 20 === 0 ? `${maxBytes / 2 ** 20} MiB` : `${maxBytes} bytes`;
  return new YardError("LIMIT_EXCEEDED", `${quoted(server)} sent a message over the limit of ${limit}`, {
    hint: "Ask for less.",
    remedy: { action: "set", option: "maxMessageBytes", goal: "raise the limit" },
  });
}

export function cancelledError(): YardError {
  return new YardError("CANCELLED", "The call was cancelled");
}
