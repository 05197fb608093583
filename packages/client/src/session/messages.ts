// Reads a server's messages wherever their meaning is plain. The SDK ignores one with the least fault, and
// so leaves its call waiting.
import { isRecord, withPlainNumbers, YardError } from "@mcpyard/core";
import { type JSONRPCMessage, ProtocolErrorCode, type RequestId } from "@modelcontextprotocol/client";
import { quoted } from "../errors.js";
import { withoutNulls } from "./nulls.js";
import { failedAnswer } from "./wire.js";

export type RawMessage = Record<string, unknown>;

/** The SDK rebuilds the errors with these codes, and loses some of their `data`. */
const REBUILT = new Set<unknown>([
  ProtocolErrorCode.ResourceNotFound,
  ProtocolErrorCode.UrlElicitationRequired,
  ProtocolErrorCode.MissingRequiredClientCapability,
]);

/** An error's `data`, hidden from the SDK. */
export class WrappedData {
  readonly data: unknown;

  constructor(data: unknown) {
    this.data = data;
  }
}

const isId = (id: unknown): id is RequestId => typeof id === "string" || Number.isSafeInteger(id);

/** An error that does not say which request it is for. */
export const isLooseError = ({ id, method, error }: RawMessage) => !isId(id) && !method && Boolean(error);

export function invalidAnswer(server: string, id: RequestId): JSONRPCMessage {
  const reason = `${quoted(server)} sent an answer that is not valid JSON-RPC`;
  return failedAnswer(id, new YardError("INVALID_ANSWER", reason));
}

/** The message as the SDK wants it, or nothing if it is of no use. Its `params` or `result` are not copied. */
export function tidyMessage(raw: RawMessage, server: string, isModern: boolean): JSONRPCMessage | undefined {
  const { id, method, result, error } = raw;
  if (typeof method === "string") {
    const params = isRecord(raw.params) ? withoutNulls(raw.params) : undefined;
    const plain = method === "notifications/progress" && params ? withPlainNumbers(params) : params;
    return { jsonrpc: "2.0", method, ...(isId(id) && { id }), ...(plain && { params: plain }) };
  }
  if (!isId(id)) return undefined;
  if (error) return { jsonrpc: "2.0", id, error: tidyError(error) };
  if (!isRecord(result)) return invalidAnswer(server, id);
  if (result._meta === null) delete result._meta;
  if (result._meta !== undefined && !isRecord(result._meta)) return invalidAnswer(server, id);
  if (isModern) result.resultType ??= "complete";
  const isHandshake =
    ("protocolVersion" in result || "supportedVersions" in result) && "capabilities" in result;
  return { jsonrpc: "2.0", id, result: isHandshake ? withoutNulls(result) : result };
}

function tidyError(error: unknown) {
  const { code, message, data } = isRecord(error) ? error : ({ message: error } as RawMessage);
  return {
    code: Number.isSafeInteger(Number(code ?? Number.NaN)) ? Number(code) : ProtocolErrorCode.InternalError,
    message: typeof message === "string" ? message : "It gave no reason",
    ...(data !== undefined && { data: REBUILT.has(code) ? new WrappedData(data) : data }),
  };
}
