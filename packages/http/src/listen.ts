import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline, Readable } from "node:stream";
import type { ReadableStream as NodeReadableStream } from "node:stream/web";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { errorCode, errorMessage, spellOption, YardError } from "@mcpyard/core";
import type { YardServer } from "@mcpyard/server-kit";
import { Hono } from "hono/tiny";
import { type ListenAddress, parseListenAddress } from "./address.js";
import { type DrainOptions, Traffic } from "./drain.js";
import { type EndpointOptions, guardedRouter, hostOf, isAuthenticated, requireToken } from "./endpoint.js";
import { type Reply, toResponse, withHeaders } from "./reply.js";
import { CLOSE_SOCKET } from "./router.js";
import type { SdkServer } from "./sdk-server.js";

/** An endpoint's options, and where it listens. */
export interface HttpOptions extends Omit<EndpointOptions, "address" | "port"> {
  /** `HOST:PORT`. Port 0 picks a free one. Any host but loopback needs `allowRemote`. */
  listen: string;
  /** While it is false, `/readyz` answers 503. Default: the server's own `isReady`, as a gateway has. */
  isReady?: () => boolean;
}

/** A server on its port. */
export interface Listener {
  /** Where clients connect. */
  readonly url: string;
  /** Ends streams, gives running calls up to `graceMs` (3 s), and frees the port. The server itself stays open. */
  close(options?: { graceMs?: number }): Promise<void>;
  /** Closes as a replica behind a balancer should: it refuses no request that has reached it. */
  drain(options: DrainOptions): Promise<void>;
}

/** Longer than the minute for which balancers keep an idle connection, so that they never reuse a closed one. */
const IDLE_SOCKET_MS = 75_000;
const SOCKET_BUFFER = 16 * 1024;
const FLUSH_MS = 500;

/** Serves at `/mcp` on a port of its own, with `/healthz` and `/readyz` for balancers. */
export async function serveHttp(server: YardServer | SdkServer, options: HttpOptions): Promise<Listener> {
  const address = parseListenAddress(options.listen);
  if (!address.loopback && !options.allowRemote) {
    throw new YardError("REMOTE_NOT_ALLOWED", `${address.hostname} can be reached from other machines`, {
      hint: `Listen on 127.0.0.1:${address.port}.`,
      remedy: { action: "set", option: "allowRemote", goal: "let them reach it" },
    });
  }
  const exposed = address.loopback ? undefined : "other machines can reach it";
  const host = hostOf(server, options);
  requireToken(host, host.needsToken ?? exposed, options);

  const http = createServer({ keepAliveTimeout: IDLE_SOCKET_MS, requestTimeout: 120_000 });
  const port = await bind(http, address);
  let router: ReturnType<typeof guardedRouter>;
  try {
    router = guardedRouter(server, { ...options, port, address: address.hostname });
  } catch (error) {
    http.close();
    throw error;
  }

  const stallMs = 4 * (options.keepAliveMs ?? 15_000);
  const { isReady = () => (server as Pick<HttpOptions, "isReady">).isReady?.() ?? true } = options;
  const traffic = new Traffic();
  const app = new Hono<{ Bindings: HttpBindings }>({ strict: false })
    .get("/healthz", (c) => c.text("ok\n"))
    .get("/readyz", (c) => {
      if (traffic.state !== "serving") return c.text("draining\n", 503);
      return isReady() && router.isReady() ? c.text("ok\n") : c.text("not ready\n", 503);
    })
    .all("/mcp", async (c) => {
      traffic.unanswered++;
      const reply = await router.answer(c.req.raw);
      // Writing after all ready sockets are read, not between reads, gives a third more calls a second.
      await new Promise((resume) => setImmediate(resume));
      traffic.unanswered--;
      traffic.lastAnswerAt = performance.now();
      send(traffic.state === "closed" ? withHeaders(reply, CLOSE_SOCKET) : reply, c.env.outgoing, stallMs);
      return RESPONSE_ALREADY_SENT;
    })
    .notFound((c) => {
      const metadata = router.metadata(c.req.raw);
      return metadata ? toResponse(metadata) : c.text("Not found. MCP is served at /mcp\n", 404);
    });
  http.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  const url = `http://${address.hostname}:${port}/mcp`;
  if (!isAuthenticated(options)) {
    const who = address.loopback ? "every local process" : "anyone who can reach the port";
    const { name, logger, app } = host;
    logger.warn(`${name} is unauthenticated: ${who} can call it. See ${spellOption(app, "token")}.`);
  }
  const listener: Listener = {
    url,
    async drain(drainOptions) {
      await traffic.drain(http, router.backend, drainOptions);
      await listener.close({ graceMs: 0 });
    },
    async close(closeOptions) {
      traffic.state = "closed";
      const closed = new Promise((resolve) => http.close(resolve));
      await router.close(closeOptions);
      const sweep = setInterval(() => http.closeIdleConnections(), 10);
      const cutOff = setTimeout(() => http.closeAllConnections(), FLUSH_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(cutOff);
    },
  };
  return listener;
}

async function bind(http: Server, { hostname, port }: ListenAddress): Promise<number> {
  try {
    await once(http.listen({ port, host: hostname.replace(/^\[|\]$/g, ""), backlog: 4096 }), "listening");
    return (http.address() as AddressInfo).port;
  } catch (cause) {
    const inUse = errorCode(cause) === "EADDRINUSE";
    const message = `Cannot listen on ${hostname}:${port}: ${inUse ? "the port is in use" : errorMessage(cause)}`;
    throw new YardError("LISTEN_FAILED", message, {
      cause,
      remedy: { action: "set", option: "listen", goal: "choose another address" },
    });
  }
}

/** Writes to the socket itself. The adapter is as fast only if it may replace the global `Response`. */
function send({ status, headers, body = "" }: Reply, outgoing: ServerResponse, stallMs: number): void {
  // A client that stops reading would otherwise hold its answer in memory for ever.
  if (typeof body !== "string" || body.length > SOCKET_BUFFER) outgoing.setTimeout(stallMs);
  if (typeof body === "string") {
    const length = Buffer.byteLength(body);
    // ASCII is the same in both, and Latin-1 is a plain copy.
    const encoding = length === body.length ? "latin1" : "utf8";
    outgoing.writeHead(status, { "content-length": length, ...headers }).end(body, encoding);
  } else {
    pipeline(Readable.fromWeb(body as NodeReadableStream), outgoing.writeHead(status, headers), () => {});
  }
}
