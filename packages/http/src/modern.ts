import { ownValue } from "@mcpyard/core";
import type { Link, YardServer } from "@mcpyard/server-kit";
import { createMcpHandler, type JSONRPCRequest } from "@modelcontextprotocol/server";
import { Channel } from "./channel.js";
import { answerFrom, type Entry } from "./entry.js";
import { visibleHeader } from "./guards/token.js";
import type { Reply } from "./reply.js";

/** The most streams that wait for changes, in each era. */
export const MAX_STREAMS = 10_000;

const LINK: Link = { era: "modern", transport: "http", shared: true, header: visibleHeader };

/** The parameter that each method repeats in its `Mcp-Name` header. */
const NAMED_BY: Record<string, string> = {
  "tools/call": "name",
  "prompts/get": "name",
  "resources/read": "uri",
  "tasks/get": "taskId",
  "tasks/update": "taskId",
  "tasks/cancel": "taskId",
};

/**
 * Serves protocol 2026-07-28. A call whose headers plainly match its body goes to one long-lived instance.
 * The SDK's own entry, which builds an instance for each request, rules on everything else.
 */
export class ModernClients {
  readonly #server: YardServer;
  readonly #keepAliveMs: number;
  readonly #entry: Entry;
  /** Apart from the other, so that its streams can end while calls finish. */
  readonly #listenEntry: Entry;
  readonly #mirrorsArguments = new WeakMap<object, boolean>();
  #shared: Channel | undefined;
  #opening: Promise<Channel> | undefined;
  #entryCalls = 0;

  constructor(server: YardServer, keepAliveMs: number) {
    const { bus, createInstance, logger } = server.hosting;
    const createEntry = () =>
      createMcpHandler(() => createInstance(LINK), {
        legacy: "reject",
        bus,
        keepAliveMs: 0,
        maxSubscriptions: MAX_STREAMS,
        onerror: (error) => logger.debug(error.message),
      });
    this.#server = server;
    this.#keepAliveMs = keepAliveMs;
    this.#entry = createEntry();
    this.#listenEntry = createEntry();
  }

  get runningCalls(): number {
    return this.#entryCalls + (this.#shared?.runningCalls ?? 0);
  }

  /** Serves a request whose header and body both name this revision. */
  call(message: JSONRPCRequest, request: Request): Reply | Promise<Reply> {
    if (message.method === "subscriptions/listen") {
      return this.#relay(this.#listenEntry, message, request, this.#server.hosting.listen(message.params));
    }
    if (!this.#isPlain(message, request.headers)) return this.rule(message, request);
    if (this.#shared) return this.#shared.post(message, request);
    this.#opening ??= Channel.open(this.#server, LINK, this.#keepAliveMs);
    return this.#opening.then((channel) => {
      this.#shared = channel;
      return channel.post(message, request);
    });
  }

  /** Leaves a request to the SDK's entry. */
  rule(body: unknown, request: Request): Promise<Reply> {
    this.#entryCalls++;
    return this.#relay(this.#entry, body, request, () => this.#entryCalls--);
  }

  endStreams(): void {
    void this.#listenEntry.close();
  }

  async close(): Promise<void> {
    await this.#entry.close();
    await (await this.#opening)?.close();
  }

  #isPlain({ method, params }: JSONRPCRequest, headers: Headers): boolean {
    // The handshake is left out because its instructions may have changed.
    if (method === "server/discover" || method.startsWith("events/")) return false;
    if (headers.get("mcp-method") !== method) return false;
    const field = ownValue(NAMED_BY, method);
    if (!field) return true;
    const name = headers.get("mcp-name");
    if (name === null || name !== params?.[field] || name.startsWith("=?")) return false;
    const schema = method === "tools/call" ? this.#server.hosting.findTool(name)?.inputSchema : undefined;
    if (!schema) return true;
    const mirrors = this.#mirrorsArguments.get(schema) ?? JSON.stringify(schema).includes('"x-mcp-header"');
    this.#mirrorsArguments.set(schema, mirrors);
    return !mirrors;
  }

  #relay(entry: Entry, parsedBody: unknown, request: Request, done: () => void): Promise<Reply> {
    const listens = entry === this.#listenEntry;
    return answerFrom(entry, { request, parsedBody, keepAliveMs: this.#keepAliveMs, listens, done });
  }
}
