import type { App, Logger } from "@mcpyard/core";
import type {
  CallToolRequest,
  CallToolResult,
  CompleteRequest,
  CompleteResult,
  GetPromptRequest,
  GetPromptResult,
  InputRequiredResult,
  ListPromptsResult,
  ListResourcesResult,
  ListResourceTemplatesResult,
  ListToolsResult,
  ReadResourceRequest,
  ReadResourceResult,
  ServerCapabilities,
  ServerExtension,
  Tool,
} from "@modelcontextprotocol/server";
import type { Call } from "./call.js";
import type { Relay } from "./relay.js";
import type { ToolDefinition } from "./tool.js";

/** Answers one request. It gets the request's `params`, and its result goes out as it is. */
export type Handler<Params, Result> = (params: Params, call: Call) => Result | Promise<Result>;

/** A result may shorten its own time in a client's cache. It cannot lengthen it. */
type Cacheable<Result> = Result & { ttlMs?: number };

type Lister<Result> = Handler<{ cursor?: string }, Cacheable<Result>>;

/** Lists a server's tools and calls them. */
export interface ToolSource {
  list: Lister<ListToolsResult>;
  call: Handler<CallToolRequest["params"], CallToolResult | InputRequiredResult>;
  /** A tool as it is listed, so that `Mcp-Param` headers are checked and results fit older clients. */
  find?(name: string): Tool | undefined;
}

/** Lists a server's prompts and fills them in. */
export interface PromptSource {
  list: Lister<ListPromptsResult>;
  get: Handler<GetPromptRequest["params"], GetPromptResult | InputRequiredResult>;
}

/** Lists a server's resources and reads them. */
export interface ResourceSource {
  list: Lister<ListResourcesResult>;
  templates?: Lister<ListResourceTemplatesResult>;
  read: Handler<ReadResourceRequest["params"], Cacheable<ReadResourceResult> | InputRequiredResult>;
  /** Called when a URI gets its first subscriber. What it returns is called when the last has gone. */
  watch?(uri: string): () => void;
}

/** Everything about a server except its transport. */
export interface ServerSpec {
  name: string;
  /** Default: the app's. */
  version?: string;
  /** A function is asked at each handshake. */
  instructions?: string | (() => string | undefined);
  /** A fixed list, or a source whose list may change. */
  tools?: readonly ToolDefinition[] | ToolSource;
  prompts?: PromptSource;
  resources?: ResourceSource;
  complete?: Handler<CompleteRequest["params"], CompleteResult>;
  /** For a server that stands in for others. Calls, prompts and resources then pass with every field. */
  relay?: Relay;
  /** SDK extensions, such as tasks. `ttlMs` is the longest that this transport allows. */
  extensions?(cache: { ttlMs: number }): ServerExtension[];
  /** Declared on stdio and other direct connections, and not over HTTP. */
  stdioCapabilities?: ServerCapabilities;
  /** Gives older HTTP clients a session, which they need to be asked for input or to cancel a call. */
  sessions?: boolean;
  /** Why it must not be on a port without a token, such as "it runs programs". */
  needsToken?: string;
  logger?: Logger;
  /** The product that serves it, for whose users remedies are worded. Default: mcpyard. */
  app?: App;
  /** Releases what all connections share. */
  close?(): void | Promise<void>;
}
