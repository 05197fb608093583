// The servers of a config file as tools of the OpenAI Agents SDK.
// node openai-agents.ts CONFIG PROMPT
import { openYard } from "@mcpyard/client";
import { forOpenAiAgents, modelTools } from "@mcpyard/client/models";
import { Agent, run } from "@openai/agents";

const [config = "mcp.json", prompt = "What can you do?"] = process.argv.slice(2);
const yard = await openYard({ app: { name: "acme", version: "1.0.0" }, mcpConfig: [config] });

const tools = forOpenAiAgents(await modelTools(yard));
const { finalOutput } = await run(new Agent({ name: "Assistant", tools }), prompt);

console.log(finalOutput);
await yard.close();
