import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  { name: "tools", summary: "List the servers' tools", readsServers: true, load: () => import("./tools.js") },
  { name: "call", summary: "Call a tool", readsServers: true, load: () => import("./call.js") },
  {
    name: "resources",
    summary: "List the servers' resources",
    readsServers: true,
    load: () => import("./resources.js"),
  },
  { name: "read", summary: "Read a resource", readsServers: true, load: () => import("./read.js") },
  {
    name: "prompts",
    summary: "List the servers' prompts, or fill one in",
    readsServers: true,
    load: () => import("./prompts.js"),
  },
];
