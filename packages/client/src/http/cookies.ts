import type { Outgoing, Send } from "./exchange.js";

const MAX_COOKIES = 50;
const MAX_COOKIE_LENGTH = 4_096;

/**
 * Gives an origin its own cookies back, since a load balancer pins a session to one replica by them. They
 * last for one connection, go nowhere else and are never stored. A cookie in the entry's headers wins.
 */
export function returningCookies(send: Send, { origin }: URL): Send {
  const jar = new Map<string, { pair: string; expiresAt: number }>();

  function keep(header: string): void {
    const [pair = "", ...attributes] = header.split(";").map((part) => part.trim());
    const attribute = (name: string) =>
      attributes.findLast((one) => one.toLowerCase().startsWith(`${name}=`))?.slice(name.length + 1);
    if (pair.indexOf("=") < 1 || pair.length > MAX_COOKIE_LENGTH) return;
    const expiresAt =
      Date.now() + Number(attribute("max-age")) * 1000 || Date.parse(attribute("expires") ?? "");
    jar.delete(nameOf(pair));
    jar.set(nameOf(pair), { pair, expiresAt: Number.isNaN(expiresAt) ? Infinity : expiresAt });
    if (jar.size > MAX_COOKIES) jar.delete(jar.keys().next().value as string);
  }

  function withCookies(request: Outgoing): Outgoing {
    const own = request.headers.cookie?.split(/;\s*/) ?? [];
    const kept = [...jar].filter(
      ([name, { expiresAt }]) => expiresAt > Date.now() && !own.map(nameOf).includes(name),
    );
    if (kept.length === 0) return request;
    const cookie = [...own, ...kept.map(([, { pair }]) => pair)].join("; ");
    return { ...request, headers: { ...request.headers, cookie } };
  }

  return async (request) => {
    const response = await send(
      jar.size > 0 && request.url.origin === origin ? withCookies(request) : request,
    );
    if (response.headers.get("set-cookie") && request.url.origin === origin)
      response.headers.getSetCookie().forEach(keep);
    return response;
  };
}

const nameOf = (pair: string) => pair.slice(0, pair.indexOf("=")).trim();
