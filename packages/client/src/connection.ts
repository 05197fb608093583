import type { EventEmitter } from "node:events";
import type { YardError } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import type {
  CallToolResult,
  CompleteRequest,
  CompleteResult,
  GetPromptResult,
  Notification,
  ReadResourceResult,
  Tool,
} from "@modelcontextprotocol/client";
import type { Catalogue, ListKind, Lists, ToolChanges } from "./catalogue/catalogue.js";
import type { ConnectionState } from "./lifecycle.js";
import type { CallOptions, LogMessage } from "./options.js";
import type { ConnectionDetails } from "./session/session.js";

/** What a connection emits. */
export interface ConnectionEvents {
  /** `state` or `error` has changed. */
  state: [];
  /** That list has changed. */
  catalogue: [kind: ListKind];
  /** A resource that was given to `watchResource` has changed. */
  resourceUpdated: [uri: string];
  log: [message: LogMessage];
  /** One that no other event stands for, such as an extension's. */
  notification: [notification: Notification];
}

/** One approved server. It starts on first use, and again on the next use after a failure. */
export interface Connection extends EventEmitter<ConnectionEvents> {
  readonly name: string;
  readonly server: ApprovedServer;
  readonly state: ConnectionState;
  /** Why it is `failed` or `needs-auth`, or why its last listing of tools failed. It holds no secret. */
  readonly error: YardError | undefined;
  /** `error`, or while a start is being tried again, why the last one failed. */
  readonly lastError: YardError | undefined;
  /** From its last handshake, if it has had one. */
  readonly details: ConnectionDetails | undefined;
  /** What is known now, from the server or the cache. It starts nothing. */
  readonly catalogue: Catalogue;
  /** The end of what its last process wrote to stderr, with secrets masked. Escape it for a terminal. */
  stderr(): string;
  /** The last dozen lines of that, without stack frames: usually why it failed. */
  lastWords(): string[];
  /** The last lines on its stdout that were not protocol, with secrets masked. */
  strayLines(): string[];
  /** Starts it if it is idle, and resolves once it has listed its tools, or the other `kind`. */
  connect(kind?: ListKind): Promise<void>;
  /** One of its lists. The server is started only if that list is not known, or has run out. */
  list<Kind extends ListKind>(kind: Kind): Promise<Lists[Kind]>;
  /**
   * Lists again over the existing connection, and has published the result when it resolves. A failure
   * keeps the old catalogue. It never starts the server: that throws `NOT_CONNECTED`.
   */
  refresh(): Promise<ToolChanges>;
  /** Stops it if it runs, and starts it again. Running calls fail. */
  reconnect(): Promise<void>;
  /** Stops it until `reconnect`. Resolves when its processes are gone. */
  disconnect(): Promise<void>;
  /** Stops it for good. Resolves when its processes are gone. */
  close(): Promise<void>;
  /** A tool of the catalogue, by the server's own name. Throws `TOOL_UNKNOWN` or `TOOL_UNAVAILABLE`. */
  tool(name: string): Tool;
  /** Calls a tool by the server's own name. A tool's own failure is a result with `isError`, not a throw. */
  callTool(name: string, args?: Record<string, unknown>, options?: CallOptions): Promise<CallToolResult>;
  getPrompt(name: string, args?: Record<string, string>, options?: CallOptions): Promise<GetPromptResult>;
  readResource(uri: string, options?: CallOptions): Promise<ReadResourceResult>;
  /** Suggests values for an argument of a prompt or of a resource template. */
  complete(params: CompleteRequest["params"], options?: CallOptions): Promise<CompleteResult>;
  /** Any other request, such as an extension's. One about tools is refused, since it would pass no step. */
  request(
    method: string,
    params?: Record<string, unknown>,
    options?: CallOptions,
  ): Promise<Record<string, unknown>>;
  /** Sends a notification, if it is running. */
  notify(notification: Notification): void;
  /** Starts it, and emits `resourceUpdated` for the URI, across reconnects, until the result is called. */
  watchResource(uri: string): () => void;
}
