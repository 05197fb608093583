import type { RemoteDefinition } from "@mcpyard/config";
import { YardError } from "@mcpyard/core";
import { SdkHttpError, SSEClientTransport, SseError, type Transport } from "@modelcontextprotocol/client";
import { quoted } from "../errors.js";
import type { Fetch } from "../options.js";
import type { Target } from "../session/target.js";
import type { Wire, WireHooks } from "../session/wire.js";
import { atMost } from "../wait.js";
import { authorizedEndpoint } from "./authorized.js";
import { OwnJson } from "./own-json.js";
import { StreamableTransport } from "./streamable.js";

/** How long a server gets to hear that its session is over. */
const GOODBYE_MS = 1_000;

/** Streamable HTTP, or the older HTTP+SSE. */
export class HttpWire implements Wire {
  kind: "http" | "sse";
  readonly #target: Target;
  readonly #hooks: WireHooks;
  readonly #url: URL;
  readonly #fetch: Fetch;
  #transport: Transport | undefined;
  #failure: YardError | undefined;

  constructor(target: Target, hooks: WireHooks) {
    const { url, fetch } = authorizedEndpoint(target);
    this.kind = (target.resolved.definition as RemoteDefinition).type;
    this.#target = target;
    this.#hooks = hooks;
    this.#url = url;
    this.#fetch = fetch;
  }

  transport(): Transport {
    const json = new OwnJson(this.#target, this.#fetch, this.#hooks);
    this.#transport = json.attach(
      this.kind === "sse"
        ? this.#sse(json.fetch)
        : new StreamableTransport(this.#target, this.#url, json.fetch, this.#hooks),
    );
    return this.#transport;
  }

  failure(): YardError | undefined {
    return this.#failure;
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
    if (transport instanceof StreamableTransport) await atMost(GOODBYE_MS, transport.terminateSession());
    await transport?.close();
  }

  #sse(inner: Fetch): Transport {
    let isOpen = false;
    // The event source keeps only the message of what `fetch` throws.
    const fetch: Fetch = async (input, init) => {
      const isStream = init?.method !== "POST";
      try {
        const response = await inner(input, init);
        isOpen ||= !isStream;
        return response;
      } catch (error) {
        if (isStream && error instanceof YardError) this.#failure = error;
        throw error;
      }
    };
    const transport = new SSEClientTransport(this.#url, { fetch });
    transport.onerror = (error) => {
      if (!(error instanceof SseError) || !isOpen) return;
      // Left alone it would open a new stream, and so a session that has had no handshake.
      this.#failure = new YardError(
        "CONNECTION_LOST",
        `${quoted(this.#target.server.name)} ended its stream`,
      );
      this.#hooks.onLost(this.#failure);
      void transport.close();
    };
    return transport;
  }
}
