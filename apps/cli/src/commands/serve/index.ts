import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  { name: "skills", summary: "Serve folders of skills and prompts", load: () => import("./skills.js") },
  { name: "serve", summary: "Serve the general tools, such as open", load: () => import("./general.js") },
  { name: "passthrough", summary: "Serve HTTP requests as tools", load: () => import("./passthrough.js") },
];
