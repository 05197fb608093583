import type { BaseContext, JSONRPCRequest, MessageExtraInfo, Server } from "@modelcontextprotocol/server";

export type Dispatch = (request: JSONRPCRequest, extra: MessageExtraInfo) => void;

/**
 * The only members of the SDK that we use and it does not publish. Every test of a call goes through both.
 * Even a patch release may change them, so this package and server-kit, which builds the server, pin the SDK.
 */
interface Internals {
  _onrequest: Dispatch;
  buildContext(context: BaseContext, extra?: MessageExtraInfo): unknown;
}

/**
 * Hands a valid JSON-RPC request to the SDK, which then checks its envelope and parameters as ever.
 * The way through `onmessage` first fails to parse it as two kinds of response. On Node 20 those failures
 * reach the old heap, and cost a fifth of the throughput.
 */
export function dispatcherOf(server: Server): Dispatch {
  const internals = server as unknown as Internals;
  const buildContext = internals.buildContext.bind(server);
  // The SDK adds these keys to a copy, which makes Node 20 build new hidden classes for every request.
  internals.buildContext = ({ sessionId, http, mcpReq }, extra) => {
    const withKeys = { log: undefined, elicitInput: undefined, requestSampling: undefined, ...mcpReq };
    return buildContext({ sessionId, http, mcpReq: withKeys }, extra);
  };
  return internals._onrequest.bind(server);
}
