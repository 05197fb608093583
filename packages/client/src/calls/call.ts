import type { CallToolResult, Implementation, Tool } from "@modelcontextprotocol/client";

/** Who a call is for. */
export interface Caller {
  /** The face that the call came through. `host` is a program's own code. */
  readonly via: "host" | "cli" | "gateway";
  /** The user, where a host or a gateway serves several. */
  readonly name?: string | undefined;
  /** What vouches for `name`. Callers of two kinds are never the same one. Default: `host`. */
  readonly kind?: "token" | "oauth" | "host" | undefined;
  /** A gateway's client over HTTP, who need not be its owner even if it has no name. */
  readonly isGuest?: boolean | undefined;
  /** What a gateway's client says that it is. Nothing vouches for that. */
  readonly client?: Implementation | undefined;
  /** A gateway's client has no session, so nothing ties this call to its others. */
  readonly isSessionless?: boolean | undefined;
}

/** Whether it may be someone other than the user whose servers these are. */
export function isGuest(caller: Caller | string | undefined): boolean {
  return typeof caller === "object"
    ? caller.name !== undefined || caller.isGuest === true
    : caller !== undefined;
}

/** One tool call, on its way through the chain. */
export interface ToolCall {
  /** `yard` for an agent tool, such as `McpConfig`. */
  readonly server: string;
  /** The server's own name for it, whatever name the caller used. */
  readonly tool: string;
  /** Tells an agent tool from a tool of a configured server that is named `yard`. */
  readonly isAgentTool: boolean;
  /** What will be sent. A step may replace them before it calls `next`. */
  arguments: Record<string, unknown>;
  readonly caller: Caller;
  /** The request's `_meta`, if the caller gave one. A step may set its keys, such as `traceparent`. */
  readonly meta: Record<string, unknown> | undefined;
  /** Aborted when the caller cancels. */
  readonly signal: AbortSignal;
  /** Whether `ask` can reach a person. */
  readonly canAsk: boolean;
  /** Puts a question to the person behind the call. It is true only for a yes, and never rejects. */
  ask(message: string): Promise<boolean>;
  /** The tool as its server lists it now. This starts the server, which nothing else before `next` does. */
  listing(): Promise<Tool>;
}

/**
 * One step of the chain. `next` runs the later steps and then the tool. To refuse a call, throw, or
 * return a result without calling `next`.
 */
export type Step = (
  call: ToolCall,
  next: () => Promise<CallToolResult>,
) => CallToolResult | Promise<CallToolResult>;
