// A program that calls one tool through mcpyard, and exits.
import { openYard } from "@mcpyard/client";

const yard = await openYard();
const { content } = await yard.callTool("mcp__s__echo", JSON.parse(process.argv[2]));
console.log(content[0].text);
await yard.close();
