import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  { name: "add-mcpb", summary: "Install a server from a .mcpb bundle", load: () => import("./add-mcpb.js") },
];
