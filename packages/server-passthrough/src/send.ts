import { YardError } from "@mcpyard/core";
import { intercept } from "./encoding.js";
import type { Outgoing } from "./request.js";

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Sends a request and follows its redirects. Once they leave the origin, no header or body goes along. */
export async function send(
  fetch: typeof globalThis.fetch,
  first: Outgoing,
  ownHeaders: Record<string, string>,
  signal: AbortSignal,
): Promise<Response> {
  let { url, method, body } = first;
  let headers = ownHeaders;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const sent = body === undefined ? headers : { "content-type": "application/json", ...headers };
    const response = await fetch(url, {
      method,
      headers: sent,
      body,
      signal,
      redirect: "manual",
      intercept,
    } as RequestInit);
    const location = REDIRECTS.includes(response.status) ? response.headers.get("location") : null;
    if (location === null) return response;
    await response.body?.cancel();

    const next = new URL(location, url);
    if (response.status === 303 || (response.status < 303 && method === "POST"))
      [method, body] = ["GET", undefined];
    if (next.origin !== url.origin) {
      if (method !== "GET" || !/^https?:$/.test(next.protocol)) {
        throw new YardError(
          "REDIRECT_REFUSED",
          `a ${method} is not redirected to ${next.protocol}//${next.host}`,
        );
      }
      headers = {};
    }
    url = next;
  }
  throw new YardError("REDIRECT_REFUSED", `more than ${MAX_REDIRECTS} redirects`);
}
