// Protocol 2026-07-28 repeats parts of a request in its headers, so that a balancer need not read the body.
import { type JSONRPCRequest, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/client";

/** The parameter that names what a request is about. */
function subjectOf(method: string): string | undefined {
  if (/^(tools\/call|prompts\/get|events\/(poll|stream|(un)?subscribe))$/.test(method)) return "name";
  if (method === "resources/read") return "uri";
  return /^tasks\/(get|update|cancel)$/.test(method) ? "taskId" : undefined;
}

/** Adds nothing to the request of an older revision. */
export function addRoutingHeaders(headers: Record<string, string>, { method, params }: JSONRPCRequest): void {
  const version = params?._meta?.[PROTOCOL_VERSION_META_KEY];
  if (typeof version !== "string") return;
  headers["mcp-protocol-version"] = version;
  headers["mcp-method"] = method;
  const key = subjectOf(method);
  const subject = key && params?.[key];
  if (typeof subject === "string") headers["mcp-name"] = headerValue(subject);
}

function headerValue(text: string): string {
  const isPlain = /^[\t -~]+$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
