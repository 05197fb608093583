// MCP Apps: a tool names a `ui://` page, and that page, shown by the client, calls its server's tools.
import { type Caller, type Connection, isVisibleTo } from "@mcpyard/client";
import { isRecord, printable, YardError } from "@mcpyard/core";
import type { ClientCapabilities, Tool } from "@modelcontextprotocol/server";

export const APPS = "io.modelcontextprotocol/ui";

/** Where the page's address stood before the extension was finished. Servers still give both. */
const OLDER_KEY = "ui/resourceUri";

export const showsApps = ({ extensions }: ClientCapabilities) => extensions?.[APPS] !== undefined;

const uiOf = ({ _meta }: Tool) => (isRecord(_meta?.ui) ? _meta.ui : undefined);

export function pageOfTool(tool: Tool): string | undefined {
  const uri = uiOf(tool)?.resourceUri ?? tool._meta?.[OLDER_KEY];
  return typeof uri === "string" ? uri : undefined;
}

export function withPage(tool: Tool, resourceUri: string): Tool {
  const ui = uiOf(tool);
  const older = tool._meta?.[OLDER_KEY] !== undefined && { [OLDER_KEY]: resourceUri };
  return { ...tool, _meta: { ...tool._meta, ...(ui && { ui: { ...ui, resourceUri } }), ...older } };
}

/** A view knows its server's tools by their own names, and its call does not say which view made it. */
export class Views {
  /** The servers whose pages each client has read. */
  readonly #opened = new WeakMap<Caller, Set<string>>();

  onRead(caller: Caller, server: string, uri: string): void {
    if (uri.startsWith("ui://"))
      this.#opened.set(caller, (this.#opened.get(caller) ?? new Set<string>()).add(server));
  }

  /** The one server whose view can have meant that name. It never guesses between two. */
  serverOf(name: string, caller: Caller, connections: readonly Connection[]): Connection | undefined {
    const able = connections.filter(
      ({ catalogue: { tools = [] } }) =>
        tools.some((tool) => tool.name === name && isVisibleTo("app", tool)) && tools.some(pageOfTool),
    );
    const opened = able.filter((connection) => this.#opened.get(caller)?.has(connection.name));
    const [first, rival] = opened.length > 0 ? opened : able;
    if (!rival) return first;
    throw new YardError(
      "TOOL_UNKNOWN",
      `The views of several servers have a tool named "${printable(name)}"`,
      {
        hint: "Give each of those servers a bridge of its own.",
      },
    );
  }
}
