import type { HostSource, ServerConfig } from "./index.js";

const fixed = { command: "node", args: ["server.js"], env: { A: "1" } } as const;
const remote = { url: "https://example.com/mcp", oauth: { clientId: "app" }, includeTools: ["a"] };

[
  { name: "own", mcpServers: { fixed, remote, sse: { type: "sse", url: "https://example.com" } } },
  // @ts-expect-error: misspelt
  { name: "own", mcpServers: { fs: { comand: "node" } } },
  // @ts-expect-error: misspelt
  { name: "own", mcpServers: { fs: { command: "node", arg: ["a"] } } },
] satisfies HostSource[];

[
  // @ts-expect-error: not a list
  { command: "node", args: "server.js" },
  // @ts-expect-error: one or the other
  { command: "node", url: "https://example.com" },
  // @ts-expect-error: not a transport
  { type: "websocket", url: "https://example.com" },
] satisfies ServerConfig[];
