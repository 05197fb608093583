// The servers of a config file as tools of Anthropic's SDK.
// node anthropic.ts CONFIG PROMPT
import Anthropic from "@anthropic-ai/sdk";
import { openYard } from "@mcpyard/client";
import { forAnthropic, modelTools } from "@mcpyard/client/models";

const [config = "mcp.json", prompt = "What can you do?"] = process.argv.slice(2);
const yard = await openYard({ app: { name: "acme", version: "1.0.0" }, mcpConfig: [config] });

const { content } = await new Anthropic().beta.messages.toolRunner({
  model: "claude-sonnet-4-5",
  max_tokens: 4096,
  tools: forAnthropic(await modelTools(yard)),
  messages: [{ role: "user", content: prompt }],
});

for (const block of content) if (block.type === "text") console.log(block.text);
await yard.close();
