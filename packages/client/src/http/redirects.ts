import { type Incoming, type Send, skip } from "./exchange.js";

const MAX_REDIRECTS = 5;

/** Follows a redirect only where it keeps the method and the origin, so that no header goes elsewhere. */
export function followingRedirects(send: Send): Send {
  return async (request) => {
    for (let followed = 0; ; followed++) {
      const response = await send(request);
      const url = targetOf(request.url, response);
      if (!url || followed === MAX_REDIRECTS) return response;
      const keepsMethod = request.method === "GET" || response.status >= 307;
      if (!keepsMethod || url.username || url.password || !isWithinOrigin(request.url, url)) return response;
      skip(response.body);
      request = { ...request, url };
    }
  };
}

/** What to tell a person about a redirect that was not followed. */
export function describeRedirect(from: URL, response: Incoming): string | undefined {
  const to = targetOf(from, response);
  if (!to) return undefined;
  const isDowngrade = from.protocol === "https:" && to.protocol === "http:";
  const address = `${isDowngrade ? "https:" : to.protocol}//${to.host}${to.pathname}`;
  return isDowngrade
    ? `it redirects from https to plain http. Try ${address} as its URL`
    : `it redirects to ${address}. Use that as its URL, if it is the server that you mean`;
}

function targetOf(from: URL, { status, headers }: Incoming): URL | undefined {
  const location = status > 300 && [301, 302, 303, 307, 308].includes(status) && headers.get("location");
  return location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
}

function isWithinOrigin(from: URL, to: URL): boolean {
  const isUpgrade = from.protocol === "http:" && to.protocol === "https:" && !from.port && !to.port;
  return from.origin === to.origin || (isUpgrade && from.hostname === to.hostname);
}
