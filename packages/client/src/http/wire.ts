import type { RemoteDefinition } from "@mcpyard/config";
import type { YardError } from "@mcpyard/core";
import { SdkHttpError, type Transport } from "@modelcontextprotocol/client";
import type { Target } from "../session/target.js";
import type { Wire, WireHooks } from "../session/wire.js";
import { atMost } from "../wait.js";
import { authorizedEndpoint } from "./authorized.js";
import { SseTransport } from "./sse.js";
import { StreamableTransport } from "./streamable.js";
import type { Endpoint } from "./transport.js";

/** How long a server gets to hear that its session is over. */
const GOODBYE_MS = 1_000;

/** Streamable HTTP, or the older HTTP+SSE. */
export class HttpWire implements Wire {
  kind: "http" | "sse";
  readonly #target: Target;
  readonly #hooks: WireHooks;
  readonly #endpoint: Endpoint;
  #transport: SseTransport | StreamableTransport | undefined;

  constructor(target: Target, hooks: WireHooks) {
    this.kind = (target.resolved.definition as RemoteDefinition).type;
    this.#target = target;
    this.#hooks = hooks;
    this.#endpoint = authorizedEndpoint(target);
  }

  transport(): Transport {
    const Kind = this.kind === "sse" ? SseTransport : StreamableTransport;
    this.#transport = new Kind(this.#target, this.#endpoint, this.#hooks);
    return this.#transport;
  }

  failure(): YardError | undefined {
    return this.#transport instanceof SseTransport ? this.#transport.failure : undefined;
  }

  /** An entry with no type may be for an SSE server, which refuses a POST to its stream's URL. */
  fallBack(error: unknown): boolean {
    const { typeInferred } = this.#target.server.definition as RemoteDefinition;
    const isRefusal = error instanceof SdkHttpError && [400, 404, 405].includes(error.status);
    if (this.kind !== "http" || !typeInferred || !isRefusal) return false;
    this.kind = "sse";
    return true;
  }

  async close(): Promise<void> {
    const transport = this.#transport;
    if (transport instanceof StreamableTransport) await atMost(GOODBYE_MS, transport.endSession());
    await transport?.close();
  }
}
