// All that we use of the client SDK and it does not publish. Even a patch release may change it, so
// package.json names one exact version, and sdk-internals.test.ts says whether another will do.
import type { Client, RequestOptions, Tool } from "@modelcontextprotocol/client";

interface Internals {
  _excludeInvalidXMcpHeaderTools(page: { tools: Tool[] }): void;
  _callToolSteps<Result>(
    params: object,
    options: RequestOptions & { toolDefinition: Tool },
    send: (options: RequestOptions) => Promise<Result>,
  ): Promise<{ result: Result }>;
}

/** The SDK has the protocol's rules for `x-mcp-header` marks, but applies them only inside its own listing. */
export function hasUsableHeaders(tool: Tool, client: Client): boolean {
  const page = { tools: [tool] };
  (client as unknown as Internals)._excludeInvalidXMcpHeaderTools(page);
  return page.tools.length === 1;
}

/** The SDK makes a call's `Mcp-Param` headers only inside its own `callTool`, which drops unknown fields. */
export async function withParamHeaders<Result>(
  client: Client,
  { name, inputSchema }: Tool,
  params: object,
  options: RequestOptions,
  send: (options: RequestOptions) => Promise<Result>,
): Promise<Result> {
  const all = { ...options, toolDefinition: { name, inputSchema } };
  return (await (client as unknown as Internals)._callToolSteps(params, all, send)).result;
}
