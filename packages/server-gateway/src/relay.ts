import { ServerError } from "@mcpyard/client";
import { type App, errorCode, explainError } from "@mcpyard/core";
import type { Call } from "@mcpyard/server-kit";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { errorFor, type Upstream } from "./upstream.js";

const CALLERS_MISTAKE = new Map<unknown, number>([
  ["TOOL_UNKNOWN", ProtocolErrorCode.InvalidParams],
  ["TOOL_UNAVAILABLE", ProtocolErrorCode.InvalidParams],
  ["PROMPT_UNKNOWN", ProtocolErrorCode.InvalidParams],
  ["RESOURCE_UNKNOWN", ProtocolErrorCode.ResourceNotFound],
  ["RESOURCE_AMBIGUOUS", ProtocolErrorCode.InvalidParams],
]);

/** The protocol error that a direct client would have got, if there is one. */
export function asProtocolError(error: unknown, app: App): ProtocolError | undefined {
  if (error instanceof ProtocolError) return error;
  if (error instanceof ServerError)
    return new ProtocolError(error.rpc.code, error.rpc.message, error.rpc.data);
  const code = CALLERS_MISTAKE.get(errorCode(error));
  return code === undefined ? undefined : new ProtocolError(code, explainError(error, app));
}

/** For a request whose only way to fail is a protocol error. */
export function refusalOf(error: unknown, app: App): ProtocolError {
  return (
    asProtocolError(error, app) ??
    new ProtocolError(ProtocolErrorCode.InternalError, explainError(error, app))
  );
}

export function relayed<Params, Result>(
  upstream: Upstream,
  handle: (params: Params, call: Call) => Promise<Result>,
) {
  return (params: Params, call: Call) =>
    handle(params, call).catch((error) => {
      throw refusalOf(errorFor(upstream, call, error), upstream.yard.options.app);
    });
}
