import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  { name: "add", summary: "Add a server by its command or URL", load: () => import("./add.js") },
  { name: "add-json", summary: "Add a server from a JSON entry", load: () => import("./add-json.js") },
  {
    name: "list",
    summary: "List the servers of every scope",
    readsServers: true,
    load: () => import("./list.js"),
  },
  {
    name: "get",
    summary: "Show one server, with secrets masked",
    readsServers: true,
    load: () => import("./get.js"),
  },
  { name: "remove", summary: "Remove a server", readsServers: true, load: () => import("./remove.js") },
  {
    name: "approve",
    summary: "Review a project server and let it run",
    readsServers: true,
    load: () => import("./approve.js"),
  },
  {
    name: "reject",
    summary: "Refuse a project server",
    readsServers: true,
    load: () => import("./reject.js"),
  },
  { name: "enable", summary: "Turn a server on", readsServers: true, load: () => import("./enable.js") },
  { name: "disable", summary: "Turn a server off", readsServers: true, load: () => import("./disable.js") },
  {
    name: "reset-project-choices",
    summary: "Forget approvals and rejections",
    load: () => import("./reset-project-choices.js"),
  },
  {
    name: "sync",
    summary: "Copy Claude's servers, or turn live sync on or off",
    load: () => import("./sync.js"),
  },
];
