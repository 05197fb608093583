// A program that calls one tool through the SDK's client, and exits.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const client = new Client({ name: "bench", version: "1.0.0" });
await client.connect(new StdioClientTransport({ ...JSON.parse(process.argv[3]), stderr: "ignore" }));
const { content } = await client.callTool({ name: "echo", arguments: JSON.parse(process.argv[2]) });
console.log(content[0].text);
await client.close();
