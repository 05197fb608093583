import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  {
    name: "gateway",
    summary: "Serve every approved server as one",
    readsServers: true,
    load: () => import("./gateway.js"),
  },
];
