import type { PermissionMode } from "@mcpyard/agent-tools";
import { describeServer } from "@mcpyard/server-kit/description";

/** How it names its servers' tools by default. 50 leaves room within 64 for an agent's own prefix. */
export const GATEWAY_NAMING = { namePrefix: "", maxNameLength: 50 } as const;

/** The gateway's flags and tools, without its code. */
export const gatewayDescription = describeServer({
  command: "gateway",
  flags: {
    only: { value: "name", repeats: true, help: "serve only this server (repeatable)" },
    exclude: { value: "name", repeats: true, help: "leave this server out (repeatable)" },
    prefix: {
      negated: true,
      help: "with one --only: a plain bridge, with the server's own names and no added tools",
    },
    scope: { value: "scope", repeats: true, help: "read only this scope's entries (repeatable)" },
    project: { value: "folder", help: "work as if started in this folder" },
    turnOn: { help: "serve the --only servers even if their entries say disabled" },
    defer: { help: "list only alwaysLoad tools; the agent searches for the others" },
    permissionMode: {
      value: "mode",
      choices: ["default", "allow", "deny"] satisfies PermissionMode[],
      help: "whether an agent may change servers; default asks you. Over HTTP, McpConfig needs it",
    },
    maxNameLength: {
      value: "n",
      range: [20, 128],
      help: `shorten longer tool names (default: ${GATEWAY_NAMING.maxNameLength})`,
    },
    autoReconnect: { help: "do not fail one call to say that a crashed server was restarted" },
    idleTimeout: {
      value: "seconds",
      range: [1, 2_000_000],
      help: "stop a server that is unused for this long",
    },
  },
  tools({ prefix, defer }) {
    if (prefix === false) return { readOnly: [], other: [] };
    return {
      readOnly: [
        "ListMcpResources",
        "ReadMcpResource",
        "RefreshMcpTools",
        ...(defer ? ["SearchMcpTools"] : []),
      ],
      // What `CallReadOnlyMcpTool` reaches is not ours to approve in advance.
      other: ["McpConfig", ...(defer ? ["CallMcpTool", "CallReadOnlyMcpTool"] : [])],
    };
  },
});
