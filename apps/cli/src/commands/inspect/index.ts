import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  {
    name: "panel",
    summary: "See and manage servers interactively",
    readsServers: true,
    load: () => import("./panel.js"),
  },
  {
    name: "doctor",
    summary: "Find out why a server or tool is missing",
    readsServers: true,
    load: () => import("./doctor.js"),
  },
];
