import { YardError } from "@mcpyard/core";
import type { AgentAdapter, AgentRequest } from "./adapter.js";
import { flags, mergeTables, type Table, tableAt, textAt } from "./fields.js";
import {
  configText,
  givenConfig,
  inert,
  opencodeServers,
  serversIn,
  userConfigs,
} from "./opencode-config.js";
import { gatePlugins } from "./opencode-plugins.js";
import { gateProject } from "./opencode-project.js";
import { allowRules, rulesOf } from "./opencode-rules.js";

/** opencode has one limit for listing a server's tools and for calling one. */
const IN_TREE_TIMEOUT_MS = 600_000;

/** Linux takes 128 KiB in one variable. */
const MAX_CONFIG_BYTES = 127 * 1024;

export const opencode: AgentAdapter = {
  provider: "opencode",
  command: "opencode",
  format: "opencode",
  blocksProjectServers: true,
  ownServers: opencodeServers,

  invocation(request) {
    const { cwd, model, effort, mode, args, turn, warn } = request;
    const env = runVariables(request);
    if (turn) {
      // A resume from another folder hangs without `--dir`.
      const chosen = flags({ dir: cwd, session: turn.resume, model, agent: mode, variant: effort });
      return { env, args: ["run", "--format=json", ...chosen, ...args] };
    }
    if (args[0] === "run") return { env, args: ["run", ...flags({ variant: effort }), ...args.slice(1)] };
    if (effort) warn('opencode takes "effort" only for `run`; choose the variant in its interface');
    return { env, args: [...args] };
  },

  readEvent(event, report) {
    const { type, part, error } = event;
    report.conversation ??= textAt(event, "sessionID");
    if (type === "step_start")
      Object.assign(report, { answer: undefined, error: undefined, finished: false });
    if (type === "text") report.answer = [report.answer ?? [], textAt(part, "text") ?? []].flat().join("\n");
    if (type === "step_finish") report.finished = textAt(part, "reason") !== "tool-calls";
    if (type === "error") {
      report.finished = true;
      report.error = textAt(error, "data", "message") ?? textAt(error, "name") ?? "error";
    }
    // opencode marks a refused call only by its wording.
    if (/rejected permission|specified a rule/.test(textAt(part, "state", "error") ?? ""))
      report.denied.add(textAt(part, "tool") ?? "unknown");
  },
};

/** Our settings, laid over any that the user already passes the same way. */
function runVariables(request: AgentRequest): Record<string, string> {
  const { servers, switchedOff, model, mode } = request;
  const project = gateProject(request);
  const layers = [...userConfigs(request), ...project.configs];
  const [carried, given] = [inert(project.carried), givenConfig(request)];
  const base = mergeTables(carried, given);
  const theirs = mergeTables(...layers.map(serversIn));
  const entries = servers.map(({ name, entry, inTree }): [string, Table] => [
    name,
    {
      ...entry,
      // Neither is ours to change.
      enabled: tableAt(theirs, name).enabled !== false && tableAt(theirs, name).disabled !== true,
      ...(inTree && { timeout: tableAt(theirs, name).timeout ?? IN_TREE_TIMEOUT_MS }),
      ...(inTree && entry.type === "remote" && { oauth: false }),
    },
  ]);
  const off = [...project.names, ...switchedOff].map((name) => [name, { enabled: false }]);
  const text = configText({
    ...base,
    mcp: { ...tableAt(base, "mcp"), ...inert(Object.fromEntries(off)), ...Object.fromEntries(entries) },
    permission: { ...rulesOf(base), ...allowRules(request, layers) },
    instructions: [carried.instructions ?? [], given.instructions ?? []].flat(),
    plugin: [carried.plugin ?? [], given.plugin ?? [], gatePlugins(request, layers)].flat(),
    ...(model && { model }),
    // An unknown name fails here, where `--agent` alone would fall back to the unrestricted one.
    ...(mode && { default_agent: mode }),
  });
  if (Buffer.byteLength(text) <= MAX_CONFIG_BYTES) return { OPENCODE_CONFIG_CONTENT: text, ...project.env };
  throw new YardError(
    "LIMIT_EXCEEDED",
    `The settings for opencode are over the limit of ${MAX_CONFIG_BYTES / 1024} KiB`,
    {
      hint: 'Choose fewer with "servers" in a profile, or set mcp.gateway.defer.',
    },
  );
}
