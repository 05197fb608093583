import type { CommandEntry } from "../command.js";

/** Every command, under its heading in the help. */
export const commandGroups: Record<string, CommandEntry[]> = {
  "Servers:": [
    { name: "add", summary: "Add a server by its command or URL", load: () => import("./configure/add.js") },
    {
      name: "add-json",
      summary: "Add a server from a JSON entry",
      load: () => import("./configure/add-json.js"),
    },
    {
      name: "add-mcpb",
      summary: "Install a server from a .mcpb bundle",
      load: () => import("./exchange/add-mcpb.js"),
    },
    {
      name: "list",
      summary: "List the servers of every scope",
      readsServers: true,
      load: () => import("./configure/list.js"),
    },
    {
      name: "get",
      summary: "Show one server, with secrets masked",
      readsServers: true,
      load: () => import("./configure/get.js"),
    },
    {
      name: "remove",
      summary: "Remove a server",
      readsServers: true,
      load: () => import("./configure/remove.js"),
    },
    {
      name: "enable",
      summary: "Turn a server on",
      readsServers: true,
      load: () => import("./configure/enable.js"),
    },
    {
      name: "disable",
      summary: "Turn a server off",
      readsServers: true,
      load: () => import("./configure/disable.js"),
    },
    {
      name: "approve",
      summary: "Review a project server and let it run",
      readsServers: true,
      load: () => import("./configure/approve.js"),
    },
    {
      name: "reject",
      summary: "Refuse a project server",
      readsServers: true,
      load: () => import("./configure/reject.js"),
    },
    {
      name: "reset-project-choices",
      summary: "Forget approvals and rejections",
      load: () => import("./configure/reset-project-choices.js"),
    },
  ],
  "Use:": [
    {
      name: "tools",
      summary: "List the servers' tools",
      readsServers: true,
      load: () => import("./use/tools.js"),
    },
    { name: "call", summary: "Call a tool", readsServers: true, load: () => import("./use/call.js") },
    {
      name: "resources",
      summary: "List the servers' resources",
      readsServers: true,
      load: () => import("./use/resources.js"),
    },
    { name: "read", summary: "Read a resource", readsServers: true, load: () => import("./use/read.js") },
    {
      name: "prompts",
      summary: "List the servers' prompts, or fill one in",
      readsServers: true,
      load: () => import("./use/prompts.js"),
    },
    {
      name: "login",
      summary: "Sign in to a remote server",
      readsServers: true,
      load: () => import("./sign-in/login.js"),
    },
    {
      name: "logout",
      summary: "Sign out of a server, and revoke its tokens",
      readsServers: true,
      load: () => import("./sign-in/logout.js"),
    },
    {
      name: "reconnect",
      summary: "Restart a server in the running gateways, or in the background",
      readsServers: true,
      load: () => import("./use/reconnect.js"),
    },
  ],
  "Inspect:": [
    {
      name: "panel",
      summary: "See and manage servers interactively",
      readsServers: true,
      load: () => import("./inspect/panel.js"),
    },
    {
      name: "doctor",
      summary: "Find out why a server or tool is missing",
      readsServers: true,
      load: () => import("./inspect/doctor.js"),
    },
    {
      name: "logs",
      summary: "Show the calls that were made, and why servers failed",
      load: () => import("./oversee/logs.js"),
    },
  ],
  "Restrict:": [
    {
      name: "deny",
      summary: "Hide tools, and refuse their calls",
      readsServers: true,
      load: () => import("./oversee/deny.js"),
    },
    {
      name: "ask",
      summary: "Ask a person before each call of a tool",
      readsServers: true,
      load: () => import("./oversee/ask.js"),
    },
    {
      name: "allow",
      summary: "Make an exception to a wider rule",
      readsServers: true,
      load: () => import("./oversee/allow.js"),
    },
    { name: "rules", summary: "List the rules in force", load: () => import("./oversee/rules.js") },
    {
      name: "pin",
      summary: "Fix a server's version and tools, and hold what changes",
      readsServers: true,
      load: () => import("./oversee/pin.js"),
    },
    {
      name: "unpin",
      summary: "Let a server's tools change again",
      readsServers: true,
      load: () => import("./oversee/unpin.js"),
    },
    {
      name: "sandbox",
      summary: "Confine a server's files and network",
      readsServers: true,
      load: () => import("./oversee/sandbox.js"),
    },
  ],
  "Share:": [
    {
      name: "share",
      summary: "Keep one process of a server for all commands and agents",
      readsServers: true,
      load: () => import("./share/share.js"),
    },
    {
      name: "unshare",
      summary: "Give each caller its own process again",
      readsServers: true,
      load: () => import("./share/unshare.js"),
    },
    {
      name: "ps",
      summary: "List the servers that run in the background",
      load: () => import("./share/ps.js"),
    },
    {
      name: "stop",
      summary: "Stop servers that run in the background",
      readsServers: true,
      load: () => import("./share/stop.js"),
    },
  ],
  "Agents:": [
    {
      name: "migrate",
      summary: "Move your agents' servers here, under the same names",
      load: () => import("./exchange/migrate.js"),
    },
    {
      name: "run",
      summary: "Start Claude Code, Codex or opencode with your servers",
      readsServers: true,
      load: () => import("./agents/run.js"),
    },
    {
      name: "profiles",
      summary: "List the profiles that run can start",
      load: () => import("./agents/profiles.js"),
    },
    {
      name: "import",
      summary: "Copy servers from another client's config",
      load: () => import("./exchange/import.js"),
    },
    {
      name: "export",
      summary: "Give the approved servers to another client",
      readsServers: true,
      load: () => import("./exchange/export.js"),
    },
    {
      name: "sync",
      summary: "Copy Claude's servers, or turn live sync on or off",
      load: () => import("./configure/sync.js"),
    },
  ],
  "Serve:": [
    {
      name: "gateway",
      summary: "Serve every approved server as one",
      readsServers: true,
      load: () => import("./gateway/gateway.js"),
    },
    {
      name: "skills",
      summary: "Serve folders of skills and prompts",
      load: () => import("./serve/skills.js"),
    },
    {
      name: "serve",
      summary: "Serve the general tools, such as open",
      load: () => import("./serve/general.js"),
    },
    {
      name: "passthrough",
      summary: "Serve HTTP requests as tools",
      load: () => import("./serve/passthrough.js"),
    },
    {
      name: "harness",
      summary: "Serve tools that run and steer other agents",
      readsServers: true,
      load: () => import("./agents/harness.js"),
    },
    {
      name: "token",
      summary: "Make a named token for a caller of the HTTP servers",
      load: () => import("./serve/token.js"),
    },
  ],
  "Set up:": [
    {
      name: "config",
      summary: "Show or change a setting, such as a skills folder",
      load: () => import("./configure/config.js"),
    },
    {
      name: "secret",
      summary: "Store a secret, so that no config file holds it",
      load: () => import("./configure/secret.js"),
    },
    {
      name: "schema",
      summary: "Print the JSON Schema of the user config",
      load: () => import("./exchange/schema.js"),
    },
    {
      name: "completion",
      summary: "Print the completion script for a shell",
      load: () => import("./completion/completion.js"),
    },
  ],
};
