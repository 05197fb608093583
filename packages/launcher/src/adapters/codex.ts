import { inlineToml } from "@mcpyard/config/clients";
import { quietly } from "@mcpyard/core";
import type { AgentAdapter } from "./adapter.js";
import { codexServers, readCodexConfig } from "./codex-config.js";
import { serverOverrides } from "./codex-entries.js";
import { textAt } from "./fields.js";

export const codex: AgentAdapter = {
  provider: "codex",
  command: "codex",
  format: "codex",
  blocksProjectServers: true,
  entriesArePublic: true,
  needsToolNames: true,
  ownServers: codexServers,

  invocation(request) {
    const { model, effort, mode, turn } = request;
    const config = readCodexConfig(request);
    const { first, last, distrusts } = serverOverrides(request, config);
    // Unlike the dedicated flags, these hold for every subcommand, `exec resume` included.
    const overrides = [
      ...configFlags(first),
      // The user's own go before ours, which one that came later could discard.
      ...request.args.filter((_, index) => config.serverArgs.has(index)),
      ...configFlags({ ...last, model, model_reasoning_effort: effort, sandbox_mode: mode }),
    ];
    const args = request.args.filter(
      (arg, index) => !config.serverArgs.has(index) && !(distrusts && arg === "--trust"),
    );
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

function configFlags(values: Record<string, unknown>): string[] {
  return Object.entries(values).flatMap(([key, value]) =>
    value === undefined ? [] : ["-c", `${key}=${inlineToml(value)}`],
  );
}

/** Codex passes on an API's error as its whole JSON body. */
function apiMessage(message: string): string {
  return quietly(() => textAt(JSON.parse(message), "error", "message")) ?? message;
}
