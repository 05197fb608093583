import { clientConfig } from "@mcpyard/config/clients";
import { legalName } from "@mcpyard/core/names";
import type { AgentAdapter, AgentPlace, AgentRequest } from "./adapter.js";
import { projectServers, restoredVariables } from "./claude-project.js";
import { claudeServers } from "./claude-servers.js";
import { flags, legalGlob, optionUses, tableAt, textAt } from "./fields.js";
import { ungatedWarning } from "./project-files.js";

export const claudeCode: AgentAdapter = {
  provider: "claude-code",
  command: "claude",
  format: "claude",
  blocksProjectServers: true,
  ownServers: claudeServers,
  detaches: (place) => isGiven(place, "--bg", "--background", "--tmux"),

  invocation(request) {
    const { servers, model, effort, mode, args, turn } = request;
    const settings = switchesByName(request);
    const allowed = servers.flatMap(({ name, allow }) =>
      allow.map((tool) => `mcp__${legalName(name)}__${legalGlob(tool)}`),
    );
    return {
      args: [
        ...flags({
          "mcp-config": serverConfig(request, !settings),
          allowedTools: allowed.join(","),
          model,
          effort,
          "permission-mode": mode,
          resume: turn?.resume,
        }),
        settings ? `--settings=${JSON.stringify(settings)}` : "--strict-mcp-config",
        ...(turn ? ["--print", "--output-format=stream-json", "--verbose"] : []),
        ...args,
      ],
    };
  },

  readEvent(event, report) {
    if (event.subtype === "init") report.conversation = textAt(event, "session_id");
    if (event.type !== "result") return;
    const result = textAt(event, "result");
    const errors = Array.isArray(event.errors)
      ? event.errors.flatMap((error) => textAt(error) ?? []).join("\n")
      : "";
    report.finished = true;
    // Only `is_error` tells: `subtype` is "success" after an API error too.
    report.answer = event.is_error ? undefined : result;
    report.error = event.is_error ? result || errors || textAt(event, "subtype") || "error" : undefined;
    for (const denial of Array.isArray(event.permission_denials) ? event.permission_denials : [])
      report.denied.add(textAt(denial, "tool_name") ?? "unknown");
  },
};

function isGiven({ leadingArgs, args }: AgentPlace, ...options: string[]): boolean {
  return optionUses([...leadingArgs, ...args], ...options).length > 0;
}

/** Claude Code drops all of the settings if one name is not to its liking. */
const SAFE_NAME = /^(plugin:[\w-]+:)?[\w-]+$/;

/** Two such arguments stay below what Windows allows a whole command line. */
const MAX_INLINE_LENGTH = 12_000;

/**
 * The settings that switch off by name all that must not start, which spares plugins and an account's
 * connectors. Nothing where that would not be certain.
 */
function switchesByName(request: AgentRequest): object | undefined {
  const { switchedOff, isSealed, warn } = request;
  const { names, uncertain } = projectServers(request);
  if (uncertain && !uncertain.endsWith(".mcp.json"))
    warn(ungatedWarning(uncertain, "Claude Code runs with only the servers that are passed to it"));
  // Only the last settings count, and the others move the session to files that we have not read.
  const isOverridden =
    isGiven(request, "--settings", "--strict-mcp-config", "--worktree", "--teleport", "--from-pr") ||
    [...request.leadingArgs, ...request.args].some((arg) => /^-[a-z]*w/.test(arg));
  const settings = {
    disabledMcpjsonServers: names,
    deniedMcpServers: switchedOff.map((serverName) => ({ serverName })),
  };
  const isSafe =
    switchedOff.every((name) => SAFE_NAME.test(name)) && JSON.stringify(settings).length < MAX_INLINE_LENGTH;
  return isSafe && !isSealed && !uncertain && !isOverridden ? settings : undefined;
}

/** Our servers and, since the strict switch would drop them, the agent's own. */
function serverConfig(request: AgentRequest, isStrict: boolean): string {
  const { servers, kept, file } = request;
  const restored = restoredVariables(request);
  const carried = isStrict && !isGiven(request, "--strict-mcp-config") ? kept : [];
  const entries = [
    ...carried.map(({ name, entry }) => [name, entry]),
    ...servers.map(({ name, entry, inTree }) => [
      name,
      inTree && entry.command ? { ...entry, env: { ...restored, ...tableAt(entry, "env") } } : entry,
    ]),
  ];
  const config = JSON.stringify(clientConfig("claude", Object.fromEntries(entries)));
  const holdsNoSecret =
    carried.length + Object.keys(restored).length === 0 &&
    servers.every(({ inTree, entry }) => inTree && entry.command);
  // Inline where it can be, so that a session sent to the background outlives our files.
  return holdsNoSecret && config.length < MAX_INLINE_LENGTH ? config : file("servers.json", config);
}
