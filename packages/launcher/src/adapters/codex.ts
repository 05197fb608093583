import { clientConfig, inlineToml } from "@mcpyard/config/clients";
import type { AgentAdapter, InjectedServer } from "./adapter.js";
import { projectOverrides } from "./codex-project.js";
import { textAt } from "./fields.js";

/** Longer than the gateway waits for its servers' first listings. */
const STARTUP_SECONDS = 30;

export const codex: AgentAdapter = {
  provider: "codex",
  command: "codex",
  format: "codex",
  blocksProjectServers: true,
  entriesArePublic: true,
  needsToolNames: true,

  invocation(request) {
    const { servers, model, effort, mode, args, turn } = request;
    const { switchedOff, projects } = projectOverrides(request);
    const entries = [...servers.map((server) => [server.name, codexEntry(server)]), ...switchedOff];
    // Unlike the dedicated flags, these hold for every subcommand, `exec resume` included.
    const overrides = Object.entries({
      ...(entries.length > 0 && clientConfig("codex", Object.fromEntries(entries))),
      projects,
      model,
      model_reasoning_effort: effort,
      sandbox_mode: mode,
    }).flatMap(([key, value]) => (value ? ["-c", `${key}=${inlineToml(value)}`] : []));
    if (!turn) return { args: [...overrides, ...args] };
    const resume = turn.resume ? ["resume", turn.resume] : [];
    return { args: [...overrides, "exec", "--json", "--skip-git-repo-check", ...args, ...resume, "-"] };
  },

  // Events and items of type "error" are left alone: they also carry retries and warnings.
  readEvent(event, report) {
    const item = event.type === "item.completed" ? event.item : undefined;
    if (event.type === "thread.started") report.conversation = textAt(event, "thread_id");
    if (event.type === "turn.completed" || event.type === "turn.failed") report.finished = true;
    if (event.type === "turn.failed") report.error = apiMessage(textAt(event, "error", "message") ?? "error");
    if (textAt(item, "type") === "agent_message") report.answer = textAt(item, "text");
    if (textAt(item, "status") === "declined") report.denied.add(textAt(item, "type") ?? "unknown");
    // Codex marks a refused MCP call only by its wording.
    if (/MCP tool call.*approval|(rejected|cancelled) MCP/.test(textAt(item, "error", "message") ?? ""))
      report.denied.add(`${textAt(item, "server")}__${textAt(item, "tool")}`);
  },
};

function codexEntry({ entry, allow, forwardEnv, inTree }: InjectedServer): Record<string, unknown> {
  const approved = Object.fromEntries(allow.map((tool) => [tool, { approval_mode: "approve" }]));
  const ownVariables = (entry.env_vars ?? []) as string[];
  return {
    ...entry,
    ...("command" in entry && { env_vars: [...new Set([...ownVariables, ...forwardEnv])] }),
    // Codex begins a turn without waiting for an optional server, and exits if a required one fails.
    ...(inTree && { required: true, startup_timeout_sec: STARTUP_SECONDS }),
    ...(allow.includes("*") ? { default_tools_approval_mode: "approve" } : allow[0] && { tools: approved }),
  };
}

/** Codex passes on an API's error as its whole JSON body. */
function apiMessage(message: string): string {
  try {
    return textAt(JSON.parse(message), "error", "message") ?? message;
  } catch {
    return message;
  }
}
