// An agent loop: the model gets every approved tool, and the tools that manage MCP itself.
import { createAgentTools } from "@mcpyard/agent-tools";
import { openYard } from "@mcpyard/client";

/**
 * `model(messages, tools)` is your call to a model API; it resolves to `{ text }` or `{ tool, input }`.
 * `ask({ message })` puts a change of configuration to the user, and resolves to `true` for a yes.
 */
export async function runAgent(prompt, { model, ask, ...options }) {
  const yard = await openYard(options);
  const own = createAgentTools(yard, { ask });
  const messages = [{ role: "user", content: prompt }];
  try {
    for (;;) {
      // Listed at each turn, so that a server the agent has just added is there.
      const reply = await model(messages, [...own, ...(await yard.listTools())]);
      if (!reply.tool) return reply.text;
      const handler = own.find(({ name }) => name === reply.tool)?.handler;
      const result = await (handler?.(reply.input) ?? yard.callTool(reply.tool, reply.input)).catch(
        (error) => ({
          content: [{ type: "text", text: error.message }],
          isError: true,
        }),
      );
      messages.push({ role: "assistant", ...reply }, { role: "tool", ...result });
    }
  } finally {
    await yard.close();
  }
}
