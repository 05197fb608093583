import { type App, type Logger, MCPYARD, silentLogger, spellOption, YardError } from "@mcpyard/core";
import type { YardServer } from "@mcpyard/server-kit";
import { Eras } from "./eras.js";
import { allGuards } from "./guards/all.js";
import { type Reply, toReply, toResponse, withHeaders } from "./reply.js";
import { Router } from "./router.js";
import { type SdkServer, sdkBackend } from "./sdk-server.js";
import { type CredentialOptions, openCredentials } from "./tokens/credentials.js";

/** Who may call an endpoint, and how it serves them. */
export interface EndpointOptions extends CredentialOptions {
  /** Serves without a token even where one is required. Where callers are named, none is. */
  noAuth?: boolean;
  /** The time between comments on a quiet stream. Default: 15 s. */
  keepAliveMs?: number;
  /** Gives no client a session, so that any replica can answer any request. */
  stateless?: boolean;
  /** Where failures are reported. Default: the server's own logger. */
  logger?: Logger;
}

/** A server as a handler of web requests, behind the guards. */
export interface Endpoint {
  /**
   * Answers on whatever path it is mounted. If your app has read the body, pass it as `parsedBody`: the
   * parsed value, or its text or bytes, which also keep the digits of large numbers.
   */
  fetch(request: Request, options?: { parsedBody?: unknown }): Promise<Response>;
  /** Ends streams and gives running calls up to `graceMs` (3 s). A `YardServer` itself stays open. */
  close(options?: { graceMs?: number }): Promise<void>;
}

/** Makes a server, ours or the SDK's, mountable in any app that deals in `Request` and `Response`. */
export function createEndpoint(server: YardServer | SdkServer, options: EndpointOptions = {}): Endpoint {
  const { answer, metadata, close } = guardedRouter(server, options);
  return {
    fetch: async (request, given) =>
      toResponse(metadata(request) ?? (await answer(request, given?.parsedBody))),
    close,
  };
}

interface Host {
  name: string;
  app: App;
  logger: Logger;
  needsToken?: string | undefined;
}

/** What a plain SDK server cannot say of itself comes from the options. */
export function hostOf(server: YardServer | SdkServer, { app, logger }: EndpointOptions): Host {
  const own = "hosting" in server ? { ...server.hosting, name: server.name } : undefined;
  return {
    name: own?.name ?? "The server",
    app: app ?? own?.app ?? MCPYARD,
    logger: logger ?? own?.logger ?? silentLogger,
    needsToken: own?.needsToken,
  };
}

export function guardedRouter(server: YardServer | SdkServer, options: EndpointOptions) {
  const host = hostOf(server, options);
  requireToken(host, host.needsToken, options);
  const { token, ...rest } = options;
  const { keepAliveMs = 15_000, stateless = false } = options;
  const { named, access, guardOptions } = openCredentials(options, host);
  let guard: ReturnType<typeof allGuards>;
  try {
    guard = allGuards({
      ...(options.noAuth && token === undefined ? rest : options),
      ...guardOptions,
      app: host.app,
    });
  } catch (error) {
    named?.close();
    throw error;
  }
  const backend =
    "hosting" in server
      ? new Eras(server, keepAliveMs, stateless)
      : sdkBackend(server, keepAliveMs, host.logger);
  const router = new Router(backend, host.logger);

  function proceed(refused: Response | undefined, request: Request, parsedBody: unknown): Promise<Reply> {
    if (refused) return toReply(refused).catch((error) => router.failed(error));
    const cors = guard.corsHeaders(request);
    const reply = router.route(request, parsedBody);
    return cors ? reply.then((plain) => withHeaders(plain, cors)) : reply;
  }

  return {
    backend,
    isReady: () => named?.isReadable ?? true,
    metadata: (request: Request) => access?.metadata(request),
    answer(request: Request, parsedBody?: unknown): Promise<Reply> {
      const refused = guard(request);
      if (!(refused instanceof Promise)) return proceed(refused, request, parsedBody);
      return refused.then(
        (late) => proceed(late, request, parsedBody),
        (error) => router.failed(error),
      );
    },
    close: ({ graceMs }: { graceMs?: number } = {}) => router.close(graceMs).finally(() => named?.close()),
  };
}

export function isAuthenticated({ token, authenticate, namedTokens, oauth }: EndpointOptions): boolean {
  return [token, authenticate, namedTokens, oauth].some((given) => given !== undefined);
}

/** Refuses to go on without a token if there is a `reason` to need one. */
export function requireToken(
  { name, app }: Host,
  reason: string | undefined,
  options: EndpointOptions,
): void {
  if (!reason || isAuthenticated(options) || options.noAuth) return;
  throw new YardError("TOKEN_REQUIRED", `${name} needs a token to be served over HTTP, because ${reason}`, {
    hint: [
      `Make one, and pass it with ${spellOption(app, "token")}:`,
      `  (umask 077 && openssl rand -hex 32 > ~/.${app.name}-token)`,
    ].join("\n"),
    remedy: { action: "set", option: "noAuth", goal: "serve it to anyone who can reach the port instead" },
  });
}
