// All that we use of the server SDK and it does not publish. Even a patch release may change it, so
// package.json names one exact version, and sdk-internals.test.ts says whether another will do.
import type {
  BaseContext,
  JSONRPCRequest,
  McpServer,
  MessageExtraInfo,
  Server,
} from "@modelcontextprotocol/server";

/** Hands a request to a server's handlers. */
export type Dispatch = (request: JSONRPCRequest, extra: MessageExtraInfo) => void;

interface Internals {
  _onrequest?: Dispatch;
  buildContext?(context: BaseContext, extra?: MessageExtraInfo): unknown;
}

/** Tells the SDK's HTTP entry each tool's schema, by which it knows the `Mcp-Param` headers that a call must carry. */
export function supplyInputSchemas(
  instance: McpServer,
  schemaOf: (tool: string) => Record<string, unknown> | undefined,
): void {
  instance.toolInputSchemaJson = schemaOf;
}

/**
 * Hands a valid JSON-RPC request to the SDK, which then checks its envelope and parameters as ever.
 * The way through `onmessage` first fails to parse it as two kinds of response. On Node 20 those failures
 * reach the old heap, and cost a fifth of the throughput. `undefined` if this SDK has no such way in.
 */
export function directDispatch(server: Server): Dispatch | undefined {
  return (server as unknown as Internals)._onrequest?.bind(server);
}

/** The SDK adds these keys to a copy of a context, which makes Node 20 build new hidden classes for every request. */
export function shapeContextsOnce(server: Server): void {
  const internals = server as unknown as Internals;
  const buildContext = internals.buildContext?.bind(server);
  if (!buildContext) return;
  internals.buildContext = ({ sessionId, http, mcpReq }, extra) => {
    const withKeys = { log: undefined, elicitInput: undefined, requestSampling: undefined, ...mcpReq };
    const httpWithKeys = http && {
      req: undefined,
      closeSSE: undefined,
      closeStandaloneSSE: undefined,
      authInfo: http.authInfo,
    };
    return buildContext({ sessionId, http: httpWithKeys, mcpReq: withKeys }, extra);
  };
}
