import { type CallOptions, ServerError } from "@mcpyard/client";
import { type App, errorCode, explainError } from "@mcpyard/core";
import type { Call } from "@mcpyard/server-kit";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { askerOf, callerOf } from "./caller.js";
import { noticesFor } from "./notices.js";

const CALLERS_MISTAKE = new Set<unknown>([
  "TOOL_UNKNOWN",
  "TOOL_UNAVAILABLE",
  "PROMPT_UNKNOWN",
  "RESOURCE_UNKNOWN",
  "RESOURCE_AMBIGUOUS",
]);

/** Ties a request to a server to the client's own: its progress, cancellation, questions and logs. */
export function optionsFor(call: Call, params: { _meta?: Record<string, unknown> }): CallOptions {
  // The token is the client's, and means nothing on our own connection.
  const { progressToken: _, ...meta } = params._meta ?? {};
  return {
    ...noticesFor(call),
    signal: call.signal,
    onProgress: call.progress,
    caller: callerOf(call),
    ask: askerOf(call),
    meta: Object.keys(meta).length > 0 ? meta : undefined,
    onElicit: (question) => (call.canElicit(question.mode) ? call.elicit(question) : { action: "decline" }),
  };
}

/** The protocol error that a direct client would have got, if there is one. */
export function asProtocolError(error: unknown, app: App): ProtocolError | undefined {
  if (error instanceof ServerError)
    return new ProtocolError(error.rpc.code, error.rpc.message, error.rpc.data);
  if (!CALLERS_MISTAKE.has(errorCode(error))) return undefined;
  return new ProtocolError(ProtocolErrorCode.InvalidParams, explainError(error, app));
}

/** For requests other than tool calls, whose only way to fail is a protocol error. */
export function relayed<Params, Result>(app: App, handle: (params: Params, call: Call) => Promise<Result>) {
  return (params: Params, call: Call) =>
    handle(params, call).catch((error) => {
      throw (
        asProtocolError(error, app) ??
        new ProtocolError(ProtocolErrorCode.InternalError, explainError(error, app))
      );
    });
}
