import { errorMessage, YardError } from "@mcpyard/core";
import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError } from "@modelcontextprotocol/client";
import { causesOf, quoted, ServerError } from "../errors.js";
import { WrappedData } from "./messages.js";
import type { Target } from "./target.js";
import type { Wire } from "./wire.js";

const HTTP_HINTS: Record<number, string> = {
  401: "Check the credentials in its headers, or what its headersHelper prints.",
  403: "Check that its credentials allow this.",
  404: 'Check its URL and its "type": most HTTP servers answer at /mcp, and SSE servers at /sse.',
  405: 'Check its URL and its "type": most HTTP servers answer at /mcp, and SSE servers at /sse.',
};

/** Turns whatever the SDK throws into a coded error with no secret in it, and so with no `cause`. */
export function explain(error: unknown, { server, resolved, signal, output }: Target, wire: Wire): YardError {
  const own = causesOf(error).find((cause) => cause instanceof YardError);
  if (own) return own;
  const mask = (text: string) => resolved.redactor.redact(text.slice(0, 8_000)).slice(0, 2_000);
  if (error instanceof ProtocolError) {
    const { code, message, data } = error;
    return data instanceof YardError
      ? data
      : new ServerError(server.name, {
          code,
          message: mask(message),
          data: data instanceof WrappedData ? data.data : data,
        });
  }
  const failure = signal.aborted ? (signal.reason as YardError) : wire.failure();
  if (failure) return failure;

  const name = quoted(server.name);
  if (error instanceof SdkHttpError && error.status >= 300) {
    const { status } = error;
    const text = status >= 400 ? error.data.text : error.message;
    const detail =
      typeof text === "string" && /^[^<]/.test(text.trim()) ? `: ${mask(text.trim()).slice(0, 300)}` : "";
    return new YardError("HTTP_ERROR", `${name} answered HTTP ${status}${detail}`, {
      hint: HTTP_HINTS[status],
    });
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
    return new YardError("TIMEOUT", `${name} did not answer in time`, { hint: output.summary() });
  }
  const reason = mask(errorMessage(error)).replace(/\s+/g, " ").slice(0, 500);
  return new YardError("INVALID_ANSWER", `${name} gave an answer that cannot be used: ${reason}`, {
    hint: wire.kind === "stdio" ? undefined : "Check that its URL is that of an MCP endpoint.",
  });
}
