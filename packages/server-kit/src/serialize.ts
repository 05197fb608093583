import { errorMessage, stringifyExact } from "@mcpyard/core";
import { type JSONRPCMessage, ProtocolErrorCode } from "@modelcontextprotocol/server";

/** A message as JSON. An answer that cannot be written, such as one nested too deeply, becomes an error. */
export function serialize(message: JSONRPCMessage): string {
  try {
    return stringifyExact(message);
  } catch (cause) {
    if ("method" in message) throw cause;
    const error = { code: ProtocolErrorCode.InternalError, message: `Not JSON: ${errorMessage(cause)}` };
    return JSON.stringify({ jsonrpc: "2.0", id: message.id, error });
  }
}
