import { type App, errorMessage, type Logger, MCPYARD, silentLogger, YardError } from "@mcpyard/core";
import type { McpServer, Server, ServerEventBus, Tool, Transport } from "@modelcontextprotocol/server";
import { announceChanges } from "./announce.js";
import type { Era, Link } from "./call.js";
import { Changes, listenedUris } from "./changes.js";
import { openConnection, type ServedClient } from "./connection.js";
import type { ServerSpec } from "./definition.js";
import { buildInstance } from "./instance.js";
import { WaitingCalls } from "./resumable-call.js";
import { toolSource } from "./tool-source.js";

/** A server, ready for any number of connections on any transports. */
export interface YardServer {
  readonly name: string;
  /** Tells every client that listens, on every transport. */
  readonly changed: {
    tools(): void;
    prompts(): void;
    resources(): void;
    /** `part` is a resource below `uri` that has changed. An older client is told of that one. */
    resource(uri: string, part?: string): void;
  };
  /** Sends a notification of your own to the clients on stdio and other direct connections. */
  notifyStdio(method: string, params?: Record<string, unknown>): void;
  /** Serves one client on a transport of either SDK line. */
  connect(transport: Transport): Promise<ServedClient>;
  /** Closes its direct connections, and releases what it holds. Safe to call again. */
  close(): Promise<void>;
  readonly hosting: Hosting;
}

/** What a transport package such as `@mcpyard/http` builds on. */
export interface Hosting {
  readonly sessions: boolean;
  readonly needsToken: string | undefined;
  readonly logger: Logger;
  readonly app: App;
  readonly bus: ServerEventBus;
  /** A new SDK server over the shared state. Close it when done. */
  createInstance(link: Link): McpServer;
  findTool(name: string): Tool | undefined;
  /** Counts a `subscriptions/listen` request's subscriptions until the returned function is called. */
  listen(params: unknown): () => void;
}

/** Makes a server of a definition. */
export function createServer(definition: ServerSpec): YardServer {
  const { name, logger = silentLogger, sessions = false, needsToken, app = MCPYARD } = definition;
  const tools = definition.tools && "list" in definition.tools ? definition.tools : fixedTools(definition);
  const report = (error: unknown) => logger.debug(`${name}: ${errorMessage(error)}`);
  const changes = new Changes(definition.resources?.watch, report);
  const waiting = new WaitingCalls();
  const connections = new Set<ServedClient>();
  const direct = new Set<Server>();
  let closing: Promise<void> | undefined;

  function createInstance(link: Link): McpServer {
    const instance = buildInstance({ definition, tools, waiting }, link);
    const { server } = instance;
    const stopAnnouncing = announceChanges(server, link, changes);
    if (link.transport === "stdio") direct.add(server);
    server.onerror = report;
    server.onclose = () => {
      stopAnnouncing();
      direct.delete(server);
    };
    return instance;
  }

  async function close(): Promise<void> {
    await Promise.all([...connections].map((connection) => connection.close()));
    waiting.close();
    await definition.close?.();
  }

  const { bus } = changes;
  return {
    name,
    changed: {
      tools: () => bus.publish({ kind: "tools_list_changed" }),
      prompts: () => bus.publish({ kind: "prompts_list_changed" }),
      resources: () => bus.publish({ kind: "resources_list_changed" }),
      resource: (uri, part) => bus.publish({ kind: "resource_updated", uri, ...(part && { part }) }),
    },
    notifyStdio(method, params) {
      for (const server of direct) server.notification({ method, params }).catch(report);
    },
    async connect(transport) {
      if (closing) throw new YardError("SERVER_CLOSED", `${name} has been closed`);
      const forEra = (era: Era) => createInstance({ era, transport: "stdio", shared: false });
      const connection = await openConnection(transport, forEra, changes, report);
      connections.add(connection);
      void connection.closed.then(() => connections.delete(connection));
      return connection;
    },
    close: () => (closing ??= close()),
    hosting: {
      sessions,
      needsToken,
      logger,
      app,
      bus,
      createInstance,
      findTool: (tool) => tools?.find?.(tool),
      listen: (params) => changes.watch(listenedUris(params)),
    },
  };
}

function fixedTools({ tools, app = MCPYARD }: ServerSpec) {
  return Array.isArray(tools) ? toolSource(tools, app) : undefined;
}
