import type { CommandEntry } from "../../command.js";

export const commands: CommandEntry[] = [
  {
    name: "login",
    summary: "Sign in to a remote server",
    readsServers: true,
    load: () => import("./login.js"),
  },
  {
    name: "logout",
    summary: "Sign out of a server, and revoke its tokens",
    readsServers: true,
    load: () => import("./logout.js"),
  },
];
