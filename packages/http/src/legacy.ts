import { MAX_BATCH, type YardServer } from "@mcpyard/server-kit";
import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { Channel } from "./channel.js";
import { acceptsEvents } from "./exchange.js";
import { visibleHeader } from "./guards/token.js";
import { senderOf } from "./identity.js";
import { MAX_STREAMS } from "./modern.js";
import { type Reply, refusal, withHeaders } from "./reply.js";
import { Sessions } from "./sessions.js";

type Body = JSONRPCMessage | JSONRPCMessage[];

/** Serves the revisions that open with `initialize`: each in its session, or all on one instance. */
export class LegacyClients {
  readonly #server: YardServer;
  readonly #keepAliveMs: number;
  readonly #keepsSessions: boolean;
  readonly #sessions = new Sessions();
  #shared: Channel | undefined;
  #opening: Promise<Channel> | undefined;

  constructor(server: YardServer, keepAliveMs: number, stateless: boolean) {
    this.#keepsSessions = server.hosting.sessions && !stateless;
    this.#server = server;
    this.#keepAliveMs = keepAliveMs;
  }

  get runningCalls(): number {
    return this.#channels().reduce((sum, channel) => sum + channel.runningCalls, 0);
  }

  /** Serves a body that the SDK has found to be valid JSON-RPC. */
  post(body: Body, request: Request): Reply | Promise<Reply> {
    if (Array.isArray(body) && (body.length > MAX_BATCH || body.some(isInitialize))) {
      const message = `A batch holds at most ${MAX_BATCH} messages, and no initialize`;
      return refusal(400, message, ProtocolErrorCode.InvalidRequest);
    }
    if (!Array.isArray(body) && isInitialize(body)) return this.#initialize(body, request);
    return this.#withChannel(request, (channel) => channel.post(body, request));
  }

  get(request: Request): Reply | Promise<Reply> {
    if (!acceptsEvents(request)) return refusal(406, "GET opens a stream: accept text/event-stream");
    return this.#withChannel(request, (channel) =>
      channel.openStreams < MAX_STREAMS
        ? channel.listen(request)
        : refusal(503, `${MAX_STREAMS} streams are open`),
    );
  }

  async delete(request: Request): Promise<Reply> {
    const id = this.#sessionId(request);
    if (id === null) return withHeaders(refusal(405, "There is no session to end"), { allow: "GET, POST" });
    if (!this.#sessions.use(id, senderOf(request))) return SESSION_NOT_FOUND;
    await this.#sessions.end(id);
    return { status: 200, headers: {} };
  }

  endStreams(): void {
    for (const channel of this.#channels()) channel.endStreams();
  }

  async close(): Promise<void> {
    await Promise.all([this.#sessions.close(), (await this.#opening)?.close()]);
  }

  /** A handshake has an instance to itself, since it leaves the client's identity there. */
  async #initialize(message: JSONRPCMessage, request: Request): Promise<Reply> {
    const channel = await this.#open(false);
    const reply = await channel.post(message, request);
    const agreed = typeof reply.body === "string" && "result" in JSON.parse(reply.body);
    const wanted = agreed && this.#keepsSessions;
    const id = wanted ? this.#sessions.add(channel, senderOf(request)) : undefined;
    if (id) return withHeaders(reply, { "mcp-session-id": id });
    await channel.close();
    return wanted ? refusal(503, "Too many sessions are in use") : reply;
  }

  #withChannel(request: Request, use: (channel: Channel) => Reply | Promise<Reply>): Reply | Promise<Reply> {
    const version = request.headers.get("mcp-protocol-version");
    if (version !== null && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      return refusal(
        400,
        `Unsupported protocol version. Use one of: ${SUPPORTED_PROTOCOL_VERSIONS.join(", ")}`,
      );
    }
    const id = this.#sessionId(request);
    const channel = id === null ? this.#shared : this.#sessions.use(id, senderOf(request));
    if (channel) return use(channel);
    if (id !== null) return SESSION_NOT_FOUND;
    this.#opening ??= this.#open(true);
    return this.#opening.then((shared) => {
      this.#shared = shared;
      return use(shared);
    });
  }

  #sessionId(request: Request): string | null {
    return this.#keepsSessions ? request.headers.get("mcp-session-id") : null;
  }

  #open(shared: boolean): Promise<Channel> {
    const link = { era: "legacy", transport: "http", shared, header: visibleHeader } as const;
    return Channel.open(this.#server, link, this.#keepAliveMs);
  }

  #channels(): Channel[] {
    return [...this.#sessions.channels(), ...(this.#shared ? [this.#shared] : [])];
  }
}

const SESSION_NOT_FOUND = refusal(404, "Session not found", -32001);

function isInitialize(message: JSONRPCMessage): boolean {
  return "method" in message && message.method === "initialize";
}
