// Single MCP requests with no client around them, for tests and benchmarks.
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

export const MODERN = "2026-07-28";
export const LEGACY = "2025-11-25";

/** A JSON-RPC request. In the `modern` era it carries the envelope. */
export function message(era, method, params = {}, { id = 1, capabilities = {} } = {}) {
  const envelope = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1.0.0" },
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  const meta = era === "modern" ? { _meta: { ...envelope, ...params._meta } } : {};
  return { jsonrpc: "2.0", id, method, params: { ...params, ...meta } };
}

/** The `params` of an `initialize` request. */
export function handshake(capabilities = {}, protocolVersion = LEGACY) {
  return { protocolVersion, capabilities, clientInfo: { name: "test", version: "1.0.0" } };
}

/** `{ method, headers, body }` for `fetch`, with the headers that the era requires. */
export function post(era, method, params = {}, options = {}) {
  const name = params.name ?? params.uri ?? params.taskId;
  const modern = { "mcp-protocol-version": MODERN, "mcp-method": method, ...(name && { "mcp-name": name }) };
  return {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(era === "modern" ? modern : { "mcp-protocol-version": LEGACY }),
      ...options.headers,
    },
    body: JSON.stringify(message(era, method, params, options)),
    signal: options.signal,
  };
}

/** The messages in a response's text, whether it is JSON or an event stream. */
export function messagesIn(body) {
  if (/^[[{]/.test(body)) return [JSON.parse(body)].flat();
  return [...body.matchAll(/^data: (.+)\n/gm)].map(([, json]) => JSON.parse(json));
}

/** Posts one request, and returns the last message of the answer with the HTTP `status`. */
export async function rpc(url, ...request) {
  const response = await fetch(url, post(...request));
  return { status: response.status, ...messagesIn(await response.text()).at(-1) };
}

/** Opens an event stream. `text` grows as it is read, and `ended` settles when it closes, cleanly or not. */
export async function openStream(url, request = { headers: { accept: "text/event-stream" } }) {
  const abort = new AbortController();
  const response = await fetch(url, { ...request, signal: abort.signal });
  const stream = { response, text: "", close: () => abort.abort() };
  // An event that is still arriving is left out.
  stream.messages = () => messagesIn(stream.text.slice(0, stream.text.lastIndexOf("\n\n") + 2));
  const read = async () => {
    for await (const part of response.body.pipeThrough(new TextDecoderStream())) stream.text += part;
  };
  stream.ended = read().then(
    () => "ended",
    () => "cut",
  );
  return stream;
}

/** Like `fetch`, which will not send a `Host` of our choosing. Resolves to `{ status, headers, text }`. */
export async function rawFetch(url, { method, headers, body } = {}) {
  const [response] = await once(request(url, { method, headers, agent: false }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}
