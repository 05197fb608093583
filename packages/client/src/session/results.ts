import { ownValue, YardError } from "@mcpyard/core";
import { type Client, SERVER_INFO_META_KEY, specTypeSchemas } from "@modelcontextprotocol/client";
import { quoted } from "../errors.js";
import { withoutNulls } from "./nulls.js";
import { faultIn } from "./validate.js";

type Fields = Record<string, unknown>;

const RESULTS = {
  "tools/call": specTypeSchemas.CallToolResult,
  "prompts/get": specTypeSchemas.GetPromptResult,
  "resources/read": specTypeSchemas.ReadResourceResult,
  "completion/complete": specTypeSchemas.CompleteResult,
};

/** Makes results reach `checkedResult` as they came. */
export function acceptRawResults(client: Client): void {
  for (const method of Object.keys(RESULTS)) client.acceptResultType(method, "complete");
  client.acceptResultType("tools/call", "task");
}

/** The server's own result, with every field that it gave. Throws `INVALID_ANSWER`. */
export function checkedResult(method: string, raw: Fields, server: string, isModern: boolean): Fields {
  const result = withoutEnvelope(raw);
  const schema = ownValue<(typeof RESULTS)[keyof typeof RESULTS]>(RESULTS, method);
  if (method === "tools/call") {
    result.content ??= [];
    if (result.structuredContent === null && !isModern) delete result.structuredContent;
  }
  if (!schema || !faultIn(result, schema)) return result;
  const tidied = withoutNulls(result);
  const fault = faultIn(tidied, schema);
  if (!fault) return tidied;
  throw new YardError(
    "INVALID_ANSWER",
    `${quoted(server)} gave an answer that cannot be used: ${fault.slice(0, 500)}`,
  );
}

/** The newest revision types and signs every result. That is about the connection, and would mislead if relayed. */
function withoutEnvelope(raw: Fields): Fields {
  const meta = raw._meta as Fields | undefined;
  const isSigned = meta !== undefined && SERVER_INFO_META_KEY in meta;
  if (!isSigned && !("resultType" in raw)) return raw;
  const { resultType: _, _meta, ...result } = raw;
  const { [SERVER_INFO_META_KEY]: __, ...otherMeta } = meta ?? {};
  if (meta && (!isSigned || Object.keys(otherMeta).length > 0)) result._meta = isSigned ? otherMeta : meta;
  return result;
}
