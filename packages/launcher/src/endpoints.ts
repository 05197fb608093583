import type { IncomingMessage, ServerResponse } from "node:http";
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
  readonly #opened = new Map<Hosted, Promise<Opened>>();
  #bridges: Promise<Bridges> | undefined;
  #isClosed = false;

  constructor(hosting: Hosting) {
    this.#hosting = hosting;
  }

  answer(hosted: Hosted, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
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
    // The token was checked before anything was loaded.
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
