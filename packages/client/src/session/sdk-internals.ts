// All that we use of the client SDK and it does not publish. Even a patch release may change it, so
// package.json names one exact version, and sdk-internals.test.ts says whether another will do.
import type { Client, Tool } from "@modelcontextprotocol/client";

interface Internals {
  _excludeInvalidXMcpHeaderTools(page: { tools: Tool[] }): void;
}

/** The SDK has the protocol's rules for `x-mcp-header` marks, but applies them only inside its own listing. */
export function hasUsableHeaders(tool: Tool, client: Client): boolean {
  const page = { tools: [tool] };
  (client as unknown as Internals)._excludeInvalidXMcpHeaderTools(page);
  return page.tools.length === 1;
}
