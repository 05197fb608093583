import { spellOption, YardError } from "@mcpyard/core";
import type { YardServer } from "@mcpyard/server-kit";
import { allGuards, type GuardOptions } from "./guards/all.js";
import { type Reply, toReply, toResponse, withHeaders } from "./reply.js";
import { Router } from "./router.js";

export interface EndpointOptions extends GuardOptions {
  /** Serves without a token even where one is required, for a host that authenticates callers itself. */
  noAuth?: boolean;
  /** The time between comments on a quiet stream. Default: 15 s. */
  keepAliveMs?: number;
}

/** A server as a handler of web requests, behind the guards. */
export interface Endpoint {
  /** Answers on whatever path it is mounted. */
  fetch(request: Request): Promise<Response>;
  /** Ends streams and gives running calls up to `graceMs` (3 s). The server itself stays open. */
  close(options?: { graceMs?: number }): Promise<void>;
}

/** Makes a server mountable in any app that deals in `Request` and `Response`. */
export function createEndpoint(server: YardServer, options: EndpointOptions = {}): Endpoint {
  const { answer, close } = guardedRouter(server, options);
  return { fetch: async (request) => toResponse(await answer(request)), close };
}

export function guardedRouter(server: YardServer, options: EndpointOptions) {
  requireToken(server, server.hosting.needsToken, options);
  const { token, ...rest } = options;
  const guard = allGuards({
    app: server.hosting.app,
    ...(options.noAuth && token === undefined ? rest : options),
  });
  const router = new Router(server, options.keepAliveMs);
  return {
    answer(request: Request): Promise<Reply> {
      const refused = guard(request);
      if (refused) return toReply(refused);
      const cors = guard.corsHeaders(request);
      const reply = router.route(request);
      return cors ? reply.then((plain) => withHeaders(plain, cors)) : reply;
    },
    close: ({ graceMs }: { graceMs?: number } = {}) => router.close(graceMs),
  };
}

/** Refuses to go on without a token if there is a `reason` to need one. */
export function requireToken(
  { name, hosting: { app } }: YardServer,
  reason: string | undefined,
  options: EndpointOptions,
): void {
  if (!reason || options.token !== undefined || options.noAuth) return;
  throw new YardError("TOKEN_REQUIRED", `${name} needs a token to be served over HTTP, because ${reason}`, {
    hint: [
      `Make one, and pass it with ${spellOption(app, "token")}:`,
      `  (umask 077 && openssl rand -hex 32 > ~/.${app.name}-token)`,
    ].join("\n"),
    remedy: { action: "set", option: "noAuth", goal: "serve it to anyone who can reach the port instead" },
  });
}
