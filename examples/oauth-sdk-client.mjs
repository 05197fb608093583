// Sign-in for a plain SDK client. The tokens are shared with the CLI and every other process.
// node examples/oauth-sdk-client.mjs URL
import { createAuth } from "@mcpyard/oauth";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const url = new URL(process.argv[2] ?? "");
const auth = createAuth(url);
// This returns at once while the stored sign-in works.
await auth.signIn({ openBrowser: false, onPrompt: (prompt) => console.log(`Open ${prompt.url}`) });

const client = new Client({ name: "my-client", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(url, { fetch: auth.fetch }));
for (const tool of (await client.listTools()).tools) console.log(tool.name);
await client.close();
