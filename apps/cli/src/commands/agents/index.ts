import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  {
    name: "run",
    summary: "Start Claude Code, Codex or opencode with your servers wired in",
    readsServers: true,
    load: () => import("./run.js"),
  },
  { name: "profiles", summary: "List the profiles that run can start", load: () => import("./profiles.js") },
  {
    name: "harness",
    summary: "Serve tools that run and steer other agents",
    readsServers: true,
    load: () => import("./harness.js"),
  },
];
