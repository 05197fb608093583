import type { MiddlewareHandler } from "hono";
import { hostGuard } from "./host.js";
import { type OriginGuard, type OriginGuardOptions, originGuard } from "./origin.js";
import { tokenGuard } from "./token.js";

export interface GuardOptions extends OriginGuardOptions {
  /** The bearer token that clients must present. To need none, leave the key out: `undefined` is an error. */
  token?: string;
  /** With no `allowedHosts`, accepts any `Host`. */
  allowRemote?: boolean;
}

/** The Host, Origin and token guards, in that order: a preflight carries no token. */
export function allGuards(options: GuardOptions): OriginGuard {
  const host = options.allowRemote && !options.allowedHosts?.length ? undefined : hostGuard(options);
  const origin = originGuard(options);
  const token = "token" in options ? tokenGuard(options.token as string) : undefined;
  const guard = (request: Request) => {
    const refused = host?.(request) ?? origin(request) ?? token?.(request);
    // An allowed page may learn that its token is wrong.
    if (refused?.status === 401) {
      for (const [name, value] of Object.entries(origin.corsHeaders(request) ?? {}))
        refused.headers.set(name, value);
    }
    return refused;
  };
  return Object.assign(guard, { corsHeaders: origin.corsHeaders });
}

/** All three guards, with CORS, as middleware for routes of your own Hono app. */
export function guards(options: GuardOptions = {}): MiddlewareHandler {
  const guard = allGuards(options);
  return async (c, next) => {
    const refused = guard(c.req.raw);
    if (refused) return refused;
    await next();
    for (const [name, value] of Object.entries(guard.corsHeaders(c.req.raw) ?? {})) c.header(name, value);
    return undefined;
  };
}
