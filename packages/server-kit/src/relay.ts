// What a server needs when it stands in for another: requests and results pass with every field they have.
import { isRecord } from "@mcpyard/core";
import {
  type ClientCapabilities,
  type JSONRPCMessage,
  type Notification,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
  type ServerCapabilities,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { ANY_FIELDS, type Call, type Era, type InputRequest } from "./call.js";

type Fields = Record<string, unknown>;

/** What a server needs in order to stand in for another. */
export interface Relay {
  /** Awaited before a handshake is answered. It gets what would be declared, and returns what is. */
  greet(offered: ClientCapabilities, call: Call, own: ServerCapabilities): Promise<Greeting>;
  /** Answers the methods that the rest of the definition does not, such as an extension's. */
  request(request: InputRequest, call: Call): Promise<object>;
  /** Gets the notifications that the SDK has no use for. */
  notification(notification: Notification): void;
}

/** What a server says of itself in a handshake. */
export interface Greeting {
  capabilities: ServerCapabilities;
  instructions: string | undefined;
}

export type RawHandler = (params: never, context: ServerContext) => unknown;

/** The parameter without which each of these is no request at all. */
const NAMED_BY = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
]);

/** The SDK sends a missing resource's code as -32602 in every revision. Under this one it gets past. */
const DISGUISED_NOT_FOUND = -2_032_002;

/** A message as its client should get it. */
export function undisguised(message: JSONRPCMessage): JSONRPCMessage {
  if (!("error" in message) || message.error.code !== DISGUISED_NOT_FOUND) return message;
  return { ...message, error: { ...message.error, code: ProtocolErrorCode.ResourceNotFound } };
}

/** Serves `handlers` and the relay's own methods past the SDK's schemas, which drop what they do not know. */
export function installRelay(
  server: Server,
  relay: Relay,
  {
    era,
    handlers,
    callOf,
  }: { era: Era; handlers: Map<string, RawHandler>; callOf(context: ServerContext): Call },
): void {
  async function answer({ method, params = {} }: InputRequest, context: ServerContext): Promise<Fields> {
    const [handler, field] = [handlers.get(method), NAMED_BY.get(method)];
    if (field && (typeof params[field] !== "string" || !isRecord(params.arguments ?? {}))) {
      const message = `Invalid params for ${method}: "${field}" must be text, and "arguments" an object`;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
    }
    try {
      return (await (handler
        ? handler(params as never, context)
        : relay.request({ method, params }, callOf(context)))) as Fields;
    } catch (error) {
      const isNotFound = error instanceof ProtocolError && error.code === ProtocolErrorCode.ResourceNotFound;
      throw isNotFound && era === "legacy"
        ? new ProtocolError(DISGUISED_NOT_FOUND, error.message, error.data)
        : error;
    }
  }
  server.fallbackRequestHandler = answer;
  server.fallbackNotificationHandler = async ({ method, params }) => relay.notification({ method, params });
  // The tasks extension reuses these names of the older revisions, and the SDK wants them claimed.
  for (const method of era === "modern" ? ["tasks/get", "tasks/cancel"] : [])
    server.setRequestHandler(method, { params: ANY_FIELDS }, (params, context) =>
      answer({ method, params }, context),
    );

  server.use(era === "modern" ? "server/discover" : "initialize", async (request, context, next) => {
    const call = callOf(context);
    const offered =
      era === "modern" ? call.capabilities : (request.params as Fields | undefined)?.capabilities;
    if (!isRecord(offered)) return next(request, context);
    const { capabilities, instructions } = await relay.greet(offered, call, server.getCapabilities());
    return {
      ...(await next(request, context)),
      capabilities,
      ...(instructions && { instructions }),
    } as never;
  });
}
