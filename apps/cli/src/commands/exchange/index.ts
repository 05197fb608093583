import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  { name: "add-mcpb", summary: "Install a server from a .mcpb bundle", load: () => import("./add-mcpb.js") },
  { name: "import", summary: "Copy servers from another client's config", load: () => import("./import.js") },
  {
    name: "export",
    summary: "Give the approved servers to another client",
    readsServers: true,
    load: () => import("./export.js"),
  },
  { name: "schema", summary: "Print the JSON Schema of the user config", load: () => import("./schema.js") },
  {
    name: "completion",
    summary: "Print the completion script for a shell",
    load: () => import("./completion.js"),
  },
];
