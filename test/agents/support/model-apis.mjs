// The three model APIs, by path. `read` reduces a request to `{ tools, messages }`, where a message is
// `{ role: "user" | "tool", text }`. `stream` turns a `{ text }` or `{ call }` reply into SSE events.

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

const anthropic = {
  read: ({ tools = [], messages }) => ({
    tools: tools.map(({ name }) => ({ name })),
    messages: messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => (typeof content === "string" ? [{ text: content }] : content))
      .map((part) =>
        part.type === "tool_result"
          ? { role: "tool", text: textOf(part.content) }
          : { role: "user", text: part.text ?? "" },
      ),
  }),
  stream: ({ text, call }, id, { model }) => [
    {
      type: "message_start",
      message: { id, type: "message", role: "assistant", model, content: [], usage: { input_tokens: 1 } },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: call ? { type: "input_json_delta", partial_json: call.input } : { type: "text_delta", text },
    },
    { type: "content_block_stop", index: 0 },
    {
      type: "message_delta",
      delta: { stop_reason: call ? "tool_use" : "end_turn" },
      usage: { output_tokens: 1 },
    },
    { type: "message_stop" },
  ],
};

const responses = {
  read: ({ tools = [], input }) => ({
    tools: tools.flatMap((tool) =>
      tool.type === "namespace"
        ? tool.tools.map(({ name }) => ({ name, namespace: tool.name }))
        : { name: tool.name ?? tool.type },
    ),
    messages: input.flatMap((item) => {
      if (item.type === "function_call_output") return { role: "tool", text: textOf(item.output) };
      return item.role === "user" ? { role: "user", text: textOf(item.content) } : [];
    }),
  }),
  stream: ({ text, call }, id) => [
    { type: "response.created", response: { id } },
    {
      type: "response.output_item.done",
      item: call
        ? {
            type: "function_call",
            call_id: id,
            name: call.name,
            namespace: call.namespace,
            arguments: call.input,
          }
        : { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] },
    },
    {
      type: "response.completed",
      response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
    },
  ],
};

const chatCompletions = {
  read: ({ tools = [], messages }) => ({
    tools: tools.map((tool) => ({ name: tool.function.name })),
    messages: messages
      .filter(({ role }) => role === "user" || role === "tool")
      .map(({ role, content }) => ({ role, text: textOf(content) })),
  }),
  stream: ({ text, call }, id) => {
    const calls = call && [
      { index: 0, id, type: "function", function: { name: call.name, arguments: call.input } },
    ];
    return [
      { id, choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls: calls } }] },
      { id, choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }] },
      "[DONE]",
    ];
  },
};

export const APIS = {
  "/v1/messages": anthropic,
  "/v1/responses": responses,
  "/v1/chat/completions": chatCompletions,
};
