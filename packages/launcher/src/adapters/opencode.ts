import { findProject, parseDocument } from "@mcpyard/config";
import { clientConfig } from "@mcpyard/config/clients";
import { isInside, isRecord } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import type { AgentAdapter, AgentRequest, InjectedServer } from "./adapter.js";
import { flags, textAt } from "./fields.js";
import { parseFile, projectFiles, ungatedWarning } from "./project-files.js";

const CONFIG_FILES = ["opencode.json", "opencode.jsonc"].flatMap((name) => [name, `.opencode/${name}`]);

/** opencode has one limit for listing a server's tools and for calling one. */
const IN_TREE_TIMEOUT_MS = 600_000;

export const opencode: AgentAdapter = {
  provider: "opencode",
  command: "opencode",
  format: "opencode",
  blocksProjectServers: true,

  invocation(request) {
    const { cwd, model, effort, mode, args, turn, warn } = request;
    const unsafe = projectFiles(request, CONFIG_FILES).filter(
      (file) => parseFile(file, namesServers) ?? true,
    );
    for (const file of unsafe) warn(ungatedWarning(file, "opencode runs without this project's config"));
    const instructions = unsafe.length > 0 ? instructionFiles(request) : [];
    const env = {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(runConfig(request, instructions)),
      ...(unsafe.length > 0 && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
    };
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

/** opencode fills in placeholders before it parses, so a key that holds one could become any key. */
function namesServers(text: string): boolean {
  const { value } = parseDocument(text, "");
  return isRecord(value) && Object.keys(value).some((key) => /^mcp$|\{/.test(key));
}

/** The one switch for a project's servers also hides its instructions, so they are named again. */
function instructionFiles(request: AgentRequest): string[] {
  const { root } = findProject(request.cwd);
  const named = (name: string) =>
    projectFiles(request, [name])
      .map(({ path }) => path)
      .filter((path) => isInside(root, path) && !path.includes("{"));
  const preferred = named("AGENTS.md");
  return preferred.length > 0 ? preferred : named("CLAUDE.md");
}

/** Our settings, laid over any that the user already passes the same way. */
function runConfig({ servers, env, model, mode }: AgentRequest, instructions: string[]) {
  const { value } = parseDocument(env.OPENCODE_CONFIG_CONTENT ?? "", "OPENCODE_CONFIG_CONTENT");
  const given = isRecord(value) ? value : {};
  const entries = servers.map(({ name, entry, inTree }) => [
    name,
    { ...entry, enabled: true, ...(inTree && { timeout: IN_TREE_TIMEOUT_MS }) },
  ]);
  const rules = typeof given.permission === "string" ? { "*": given.permission } : given.permission;
  return {
    ...given,
    ...clientConfig("opencode", { ...(given.mcp as object), ...Object.fromEntries(entries) }),
    permission: { ...(rules as object), ...Object.fromEntries(servers.flatMap(allowRules)) },
    instructions: [given.instructions ?? [], instructions].flat(),
    ...(model && { model }),
    // An unknown name fails here, where `--agent` alone would fall back to the unrestricted one.
    ...(mode && { default_agent: mode }),
  };
}

function allowRules({ name, allow }: InjectedServer): [string, string][] {
  return allow.map((tool) => [`${legalName(name)}_${tool}`, "allow"]);
}
