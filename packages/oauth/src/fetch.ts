import type { AuthFetch } from "./context.js";
import type { Authorize } from "./request.js";

/** A `fetch` that authorizes each request which has no `Authorization` of its own. */
export function createFetch(send: AuthFetch, authorize: Authorize): typeof fetch {
  return async (input, options) => {
    const [url, init] =
      input instanceof Request ? await unpack(new Request(input, options)) : [input, options];
    const headers = new Headers(init?.headers);
    if (headers.has("authorization")) return send(url, init);
    const isStreamed = Symbol.asyncIterator in Object(init?.body);
    return authorize({ url, method: init?.method, controller: init, isStreamed }, (credentials = {}) => {
      const all = new Headers(headers);
      for (const [name, value] of Object.entries(credentials)) all.set(name, value);
      return send(url, { ...init, headers: all });
    });
  };
}

async function unpack(request: Request): Promise<[string, RequestInit]> {
  const { url, method, headers, signal, redirect } = request;
  return [url, { method, headers, signal, redirect, body: request.body && (await request.arrayBuffer()) }];
}
