// Anthropic's and OpenAI's APIs on loopback. Each refuses what the real one is known to refuse.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listenForTest } from "@mcpyard/testing/yards";

const dataUrl = ({ media_type, data }) => `data:${media_type};base64,${data}`;
const asList = (content) => (typeof content === "string" ? [{ text: content }] : content);

const anthropic = {
  tools: ({ tools }) => tools.map(({ input_schema, ...tool }) => ({ ...tool, schema: input_schema })),
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => asList(content))
      .filter(({ type }) => type === "tool_result")
      .map(({ tool_use_id, content, is_error = false }) => ({
        id: tool_use_id,
        isError: is_error,
        parts: asList(content).map((part) => part.text ?? { [part.type]: dataUrl(part.source) }),
      })),
  reply: (calls) => ({
    id: crypto.randomUUID(),
    type: "message",
    role: "assistant",
    model: "mock",
    content: calls?.map((call) => ({ type: "tool_use", ...call })) ?? [{ type: "text", text: "Done." }],
    stop_reason: calls ? "tool_use" : "end_turn",
    usage: { input_tokens: 1, output_tokens: 1 },
  }),
};

const openAi = {
  tools: ({ tools }) => tools.map(({ parameters, ...tool }) => ({ ...tool, schema: parameters })),
  results: ({ input }) =>
    asList(input)
      .filter(({ type }) => type === "function_call_output")
      .map(({ call_id, output }) => ({
        id: call_id,
        parts: asList(output).map(
          (part) => part.text ?? (part.filename ? { document: part.file_data } : { image: part.image_url }),
        ),
      })),
  reply: (calls) => ({
    id: crypto.randomUUID(),
    object: "response",
    created_at: 1,
    model: "mock",
    status: "completed",
    output: calls?.map(({ id, name, input }) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: JSON.stringify(input),
      status: "completed",
    })) ?? [
      {
        type: "message",
        id: "msg_1",
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text: "Done.", annotations: [] }],
      },
    ],
    usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
  }),
};

function hasListWithoutItems(value) {
  if (typeof value !== "object" || value === null) return false;
  return (value.type === "array" && !value.items) || Object.values(value).some(hasListWithoutItems);
}

function faultsIn(tools, results) {
  const faults = [
    [new Set(tools.map(({ name }) => name)).size < tools.length, "two tools have one name"],
    ...tools.flatMap(({ name, schema }) => [
      [!/^[\w-]{1,64}$/.test(name), `${name} is not a legal name`],
      [["anyOf", "oneOf", "allOf", "not"].some((key) => key in schema), `${name} has a choice at its top`],
      [!schema.properties, `${name} has no properties`],
      [
        Object.keys(schema.properties ?? {}).some((key) => !/^[\w.-]{1,64}$/.test(key)),
        `${name} has a bad key`,
      ],
      [hasListWithoutItems(schema), `${name} has a list without items`],
    ]),
    ...results.flatMap(({ id, isError, parts }) => [
      [parts.length === 0 || parts.includes(""), `${id} is empty`],
      [isError && parts.some((part) => typeof part !== "string"), `${id} is an error with more than text`],
    ]),
  ];
  return faults.flatMap(([isFault, message]) => (isFault ? message : []));
}

/** A model that makes the calls of `plan(tools)` in one turn, and then says "Done.". */
export async function mockModel(plan) {
  const seen = { tools: [], results: [] };
  const server = createServer(async (request, response) => {
    const api = request.url.startsWith("/v1/messages") ? anthropic : openAi;
    const body = await json(request);
    // A request that continues a thread does not repeat them.
    if (body.tools) seen.tools = api.tools(body);
    seen.results = api.results(body);
    const faults = faultsIn(seen.tools, seen.results);
    response.writeHead(faults.length > 0 ? 400 : 200, { "content-type": "application/json" });
    if (faults.length > 0) return response.end(JSON.stringify({ error: { message: faults.join("; ") } }));
    response.end(JSON.stringify(api.reply(seen.results.length === 0 ? plan(seen.tools) : undefined)));
  });
  return { origin: await listenForTest(server), seen };
}
