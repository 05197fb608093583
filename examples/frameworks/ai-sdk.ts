// The servers of a config file as tools of the Vercel AI SDK.
// node ai-sdk.ts CONFIG PROMPT
import { anthropic } from "@ai-sdk/anthropic";
import { openYard } from "@mcpyard/client";
import { forAiSdk, modelTools } from "@mcpyard/client/models";
import { generateText, jsonSchema, stepCountIs } from "ai";

const [config = "mcp.json", prompt = "What can you do?"] = process.argv.slice(2);
const yard = await openYard({ app: { name: "acme", version: "1.0.0" }, mcpConfig: [config] });

const tools = forAiSdk(await modelTools(yard), { jsonSchema });
const model = anthropic("claude-sonnet-4-5");
const { text } = await generateText({ model, tools, prompt, stopWhen: stepCountIs(10) });

console.log(text);
await yard.close();
