import type { MiddlewareHandler } from "hono";
import type { Authenticate } from "../identity.js";
import { callerGuard, type LateGuard } from "./caller.js";
import { hostGuard } from "./host.js";
import { type OriginGuard, type OriginGuardOptions, originGuard } from "./origin.js";
import { tokenGuard } from "./token.js";

/** Which hosts, origins and callers are let in. */
export interface GuardOptions extends OriginGuardOptions {
  /** The bearer token that clients must present. To need none, leave the key out: `undefined` is an error. */
  token?: string;
  /** Gives each request's caller, or refuses it. Beside `token`, it is asked about requests without that. */
  authenticate?: Authenticate;
  /** With no `allowedHosts`, accepts any `Host`. */
  allowRemote?: boolean;
}

/** The Host, Origin and token guards, in that order: a preflight carries no token. */
export function allGuards(options: GuardOptions): LateGuard & Pick<OriginGuard, "corsHeaders"> {
  const host = options.allowRemote && !options.allowedHosts?.length ? undefined : hostGuard(options);
  const origin = originGuard(options);
  const token = "token" in options ? tokenGuard(options.token as string) : undefined;
  const caller = "authenticate" in options ? callerGuard(options.authenticate as Authenticate) : undefined;
  const credentials: LateGuard | undefined =
    token && caller ? (request) => token(request) && caller(request) : (token ?? caller);

  /** An allowed page may learn that its token is wrong. */
  function readable(refused: Response | undefined, request: Request): Response | undefined {
    const cors = refused && origin.corsHeaders(request);
    if (!cors) return refused;
    const headers = { ...Object.fromEntries(refused.headers), ...cors };
    return new Response(refused.body, { status: refused.status, headers });
  }

  const guard: LateGuard = (request) => {
    const early = host?.(request) ?? origin(request);
    if (early) return early;
    const refused = credentials?.(request);
    return refused instanceof Promise
      ? refused.then((late) => readable(late, request))
      : readable(refused, request);
  };
  return Object.assign(guard, { corsHeaders: origin.corsHeaders });
}

/** All three guards, with CORS, as middleware for routes of your own Hono app. */
export function guards(options: GuardOptions = {}): MiddlewareHandler {
  const guard = allGuards(options);
  return async (c, next) => {
    const refused = await guard(c.req.raw);
    if (refused) return refused;
    await next();
    for (const [name, value] of Object.entries(guard.corsHeaders(c.req.raw) ?? {})) c.header(name, value);
    return undefined;
  };
}
