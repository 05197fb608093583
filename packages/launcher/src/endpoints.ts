import { timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { explainError } from "@mcpyard/core";
import { createEndpoint, type Endpoint } from "@mcpyard/http";
import { type Bridges, createBridges } from "@mcpyard/server-gateway";
import type { YardServer } from "@mcpyard/server-kit";
import type { Hosting } from "./plan.js";
import type { Hosted } from "./servers/context.js";

const INTERNAL_ERROR = -32603;

interface Opened {
  readonly server: YardServer;
  readonly endpoint: Endpoint;
}

/** A launch's servers as HTTP endpoints, each made at its first request. */
export class Endpoints {
  readonly #hosting: Hosting;
  readonly #http: Server;
  readonly #opened = new Map<Hosted, Promise<Opened>>();
  #bridges: Promise<Bridges> | undefined;
  #isClosed = false;

  /** `byPath` are served to whoever presents `token`. */
  constructor(hosting: Hosting, byPath: ReadonlyMap<string, Hosted>, token: string) {
    this.#hosting = hosting;
    // Only the agent connects, and it must never meet a socket that was closed for being idle.
    this.#http = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      const hosted = byPath.get(request.url ?? "");
      if (!hosted) return void response.writeHead(404).end();
      if (!presents(request, token)) return void response.writeHead(401).end();
      this.#answer(hosted, request, response).catch(() => response.destroy());
    });
    // From this event on, it keeps track of its connections and applies its time limits.
    this.#http.emit("listening");
  }

  accept(socket: Socket): void {
    this.#http.emit("connection", socket);
  }

  #answer(hosted: Hosted, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const listener = getRequestListener((request) => this.#fetch(hosted, request), {
      overrideGlobalObjects: false,
    });
    return listener(incoming, outgoing);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(
      [...this.#opened.values()].map(async (opening) => {
        const { server, endpoint } = await opening;
        // The agent has ended, so nobody waits for a running call.
        await endpoint.close({ graceMs: 0 });
        await server.close();
      }),
    );
    await (await this.#bridges?.catch(() => undefined))?.close();
    this.#http.close().closeAllConnections();
  }

  async #fetch(hosted: Hosted, request: Request): Promise<Response> {
    if (this.#isClosed) return new Response(null, { status: 503 });
    const opening = this.#opened.get(hosted) ?? this.#open(hosted);
    this.#opened.set(hosted, opening);
    try {
      return (await opening).endpoint.fetch(request);
    } catch (cause) {
      this.#opened.delete(hosted);
      const error = { code: INTERNAL_ERROR, message: explainError(cause, this.#hosting.host.app) };
      return Response.json({ jsonrpc: "2.0", id: null, error }, { status: 500 });
    }
  }

  async #open({ create, bridgeTo }: Hosted): Promise<Opened> {
    const server = await (create?.(this.#hosting.host) ??
      this.#openBridges().then((all) => (bridgeTo === undefined ? all.gateway : all.bridge(bridgeTo))));
    // The token was checked already.
    return { server, endpoint: createEndpoint(server, { noAuth: true }) };
  }

  #openBridges(): Promise<Bridges> {
    const { host, reach } = this.#hosting;
    const { sources, ...choice } = reach;
    this.#bridges ??= createBridges({ ...host, ...sources, ...choice, permissionMode: "default" }).catch(
      (error) => {
        this.#bridges = undefined;
        throw error;
      },
    );
    return this.#bridges;
  }
}

/** opencode joins a header of the entry that ours replaces to ours, so the token may be one of several values. */
function presents({ headersDistinct }: IncomingMessage, token: string): boolean {
  const expected = Buffer.from(`Bearer ${token}`);
  return (headersDistinct.authorization ?? [])
    .flatMap((header) => header.split(",").map((value) => Buffer.from(value.trim())))
    .some((given) => given.length === expected.length && timingSafeEqual(given, expected));
}
