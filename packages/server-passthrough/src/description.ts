import { describeServer } from "@mcpyard/server-kit/description";

/** The passthrough server's flags, without its code. */
export const passthroughDescription = describeServer({
  command: "passthrough",
  flags: {
    tool: {
      value: "json",
      repeats: true,
      help: "a tool: {name, description?, inputSchema, url, method?, …} (repeatable)",
    },
    toolsFile: {
      value: "path",
      repeats: true,
      help: "a JSON list of tools, kept out of the process list (repeatable)",
    },
    timeoutSeconds: { value: "n", help: "how long a call may take (default: 300)" },
  },
  // All of its tools are the user's.
  tools: () => ({ readOnly: [], other: [] }),
});
