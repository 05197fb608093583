import type { Upstream } from "./upstream.js";

const MAX_EACH = 2_000;
const MAX_ALL = 20_000;

/** What the model is told at the handshake: the servers' own advice, as far as it is known by then. */
export function instructionsOf({ yard, bridged }: Upstream, defer: boolean | undefined): string | undefined {
  const connections = yard.connections();
  if (bridged) return connections[0]?.catalogue.instructions;
  const parts = ["Tools and prompts named <server>__<name> belong to the MCP server of that name."];
  if (defer) {
    const names = connections.map(({ name }) => name).join(", ");
    parts.push(
      `Most of their tools are not listed: find them with SearchMcpTools. The servers are: ${names}`,
    );
  }
  for (const { name, catalogue, server } of connections) {
    if (catalogue.instructions && (!defer || server.definition.alwaysLoad))
      parts.push(`# ${name}\n${catalogue.instructions.slice(0, MAX_EACH)}`);
  }
  return parts.join("\n\n").slice(0, MAX_ALL).toWellFormed();
}
