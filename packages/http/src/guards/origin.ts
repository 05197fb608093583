import { printable, spellOption, YardError } from "@mcpyard/core";
import { forbidden, type Guard } from "./guard.js";
import { type HostGuardOptions, ownHosts } from "./host.js";

/** Which web pages are let in. */
export interface OriginGuardOptions extends HostGuardOptions {
  /** The port that is listened on. Without it, no origin counts as the server's own. */
  port?: number;
  /** Other origins whose pages may call, such as `http://localhost:5173`. */
  allowedOrigins?: readonly string[];
}

/** A guard that also gives the CORS headers for an allowed origin. */
export interface OriginGuard extends Guard {
  /** The headers that let an allowed origin read the answer. Add them to your response. */
  corsHeaders(request: Request): Record<string, string> | undefined;
}

/** Refuses pages of other origins, a different port included, and answers allowed origins' preflights. */
export function originGuard(options: OriginGuardOptions = {}): OriginGuard {
  const { port, allowedOrigins = [] } = options;
  const allowed = new Set(allowedOrigins.map(parseOrigin));
  const own = new Set<string>();
  for (const url of port === undefined ? [] : ownHosts(options)) {
    url.port ||= String(port);
    own.add(url.origin);
  }

  function corsHeaders(request: Request): Record<string, string> | undefined {
    const origin = allowed.size > 0 ? request.headers.get("origin") : null;
    if (origin === null || !allowed.has(origin)) return undefined;
    return {
      "access-control-allow-origin": origin,
      "access-control-expose-headers": "mcp-session-id, mcp-protocol-version, www-authenticate",
      vary: "origin",
    };
  }

  const guard: Guard = (request) => {
    const origin = request.headers.get("origin");
    if (origin === null) return undefined;
    if (!allowed.has(origin)) {
      if (own.has(origin)) return undefined;
      return forbidden(
        `This Origin is not allowed. The server's operator can add it with ${spellOption(options.app, "allowedOrigins")}`,
      );
    }
    if (request.method !== "OPTIONS") return undefined;
    const headers = {
      ...corsHeaders(request),
      "access-control-allow-methods": "GET, POST, DELETE",
      "access-control-allow-headers": request.headers.get("access-control-request-headers") ?? "",
      "access-control-allow-private-network": "true",
      "access-control-max-age": "600",
    };
    return new Response(null, { status: 204, headers });
  };
  return Object.assign(guard, { corsHeaders });
}

/** An origin as a browser writes it. Extensions have schemes of their own, for which `URL.origin` is "null". */
function parseOrigin(origin: string): string {
  const url = URL.canParse(origin) ? new URL(origin) : undefined;
  if (
    url?.host &&
    !url.host.includes("*") &&
    /^\/?$/.test(url.pathname + url.search + url.hash + url.username)
  ) {
    return `${url.protocol}//${url.host}`;
  }
  throw new YardError("OPTION_INVALID", `"${printable(origin)}" is not an origin`, {
    hint: "Give a scheme and a host with no path or wildcard, such as http://localhost:5173",
  });
}
