import { clientConfig } from "@mcpyard/config/clients";
import { legalName } from "@mcpyard/core/names";
import type { AgentAdapter } from "./adapter.js";
import { flags, textAt } from "./fields.js";

export const claudeCode: AgentAdapter = {
  provider: "claude-code",
  command: "claude",
  format: "claude",
  blocksProjectServers: true,

  invocation({ servers, model, effort, mode, args, turn, file }) {
    const entries = Object.fromEntries(servers.map(({ name, entry }) => [name, entry]));
    const config = JSON.stringify(clientConfig("claude", entries));
    const allowed = servers.flatMap(({ name, allow }) =>
      allow.map((tool) => `mcp__${legalName(name)}__${tool}`),
    );
    return {
      args: [
        ...flags({
          // Inline where it can be, so that a session sent to the background outlives our files.
          "mcp-config": servers.every(({ inTree }) => inTree) ? config : file("servers.json", config),
          allowedTools: allowed.join(","),
          model,
          effort,
          "permission-mode": mode,
          resume: turn?.resume,
        }),
        // Without it, a headless run starts a project's servers unasked.
        "--strict-mcp-config",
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
