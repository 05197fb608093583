// An agent loop for any model API: the model gets every approved tool, and the tools that manage MCP itself.
import { createAgentTools } from "@mcpyard/agent-tools";
import { openYard } from "@mcpyard/client";
import { fitTool, modelTools, toModelResult } from "@mcpyard/client/models";

/**
 * Your call to a model API.
 * @callback Model
 * @param {object[]} messages
 * @param {import("@mcpyard/client/models").FittedTool[]} tools
 * @returns {Promise<{ text?: string, tool?: string, input?: unknown }>}
 */

/**
 * @param {string} prompt
 * @param {{ model: Model } & import("@mcpyard/client").YardOptions} options Its `ask({ message })` puts a
 * change of configuration to the user, and resolves to `true` for a yes.
 */
export async function runAgent(prompt, { model, ...options }) {
  const yard = await openYard(options);
  /** @type {object[]} */
  const messages = [{ role: "user", content: prompt }];
  try {
    for (;;) {
      // Listed at each turn, so that a server the agent has just added is there.
      const tools = [...createAgentTools(yard), ...(await modelTools(yard))].map(fitTool);
      const reply = await model(messages, tools);
      if (!reply.tool) return reply.text;
      const result = await tools.find(({ name }) => name === reply.tool)?.call(reply.input);
      const answer = result ? toModelResult(result) : { text: "There is no such tool", isError: true };
      messages.push({ role: "assistant", ...reply }, { role: "tool", ...answer });
    }
  } finally {
    await yard.close();
  }
}
