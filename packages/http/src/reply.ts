import type { RequestId } from "@modelcontextprotocol/server";

/** An answer as plain data. A `Response` costs more to build than most calls cost to run. */
export interface Reply {
  status: number;
  headers: Record<string, string>;
  body?: string | ReadableStream<Uint8Array>;
}

export const JSON_HEADERS = { "content-type": "application/json" };

export const ACCEPTED: Reply = { status: 202, headers: {} };

/** A refusal in JSON-RPC's shape. -32000 is the code for one that the transport makes. */
export function refusal(status: number, message: string, code = -32000, id: RequestId | null = null): Reply {
  return {
    status,
    headers: JSON_HEADERS,
    body: JSON.stringify({ jsonrpc: "2.0", error: { code, message }, id }),
  };
}

export function withHeaders(reply: Reply, headers: Record<string, string> | undefined): Reply {
  return headers ? { ...reply, headers: { ...reply.headers, ...headers } } : reply;
}

export function toResponse({ status, headers, body }: Reply): Response {
  return new Response(body, { status, headers: { ...headers } });
}

export async function toReply(response: Response): Promise<Reply> {
  const body = (await response.text()) || undefined;
  return { status: response.status, headers: Object.fromEntries(response.headers), body };
}
