// The servers of a config file as tools of LangChain.
// node langchain.ts CONFIG PROMPT
import { ChatAnthropic } from "@langchain/anthropic";
import { openYard } from "@mcpyard/client";
import { forLangChain, modelTools } from "@mcpyard/client/models";
import { createAgent, DynamicStructuredTool, ToolMessage } from "langchain";

const [config = "mcp.json", prompt = "What can you do?"] = process.argv.slice(2);
const yard = await openYard({ app: { name: "acme", version: "1.0.0" }, mcpConfig: [config] });

const tools = forLangChain(await modelTools(yard), { DynamicStructuredTool, ToolMessage });
const model = new ChatAnthropic({ model: "claude-sonnet-4-5" });
const { messages } = await createAgent({ model, tools }).invoke({ messages: prompt });

console.log(messages.at(-1)?.text);
await yard.close();
