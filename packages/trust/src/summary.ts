import { describeTarget, entryJson, formatProblem, type Scope, type Transport } from "@mcpyard/config";
import { maskDefinition } from "@mcpyard/core/secrets";
import type { ServerState, ServerStatus } from "./load-servers.js";

/** One row of `mcpyard list --json`. It holds no secret. */
export interface ServerSummary {
  name: string;
  scope: Scope;
  source: string;
  /** `null` for an invalid entry. */
  transport: Transport | null;
  state: ServerState;
  problem?: string;
}

/** What `mcpyard get --json` prints. It holds no secret. */
export interface ServerDetails extends ServerSummary {
  line: number | undefined;
  digest?: string;
  /** The command line or URL. */
  target?: string;
  config?: Record<string, unknown>;
  /** Keys of the entry that mcpyard does not use. */
  ignoredKeys?: string[];
  warnings?: string[];
}

/** An entry in brief, for a list. */
export function summarizeServer({ state, entry }: ServerStatus): ServerSummary {
  const { name, scope, source, definition, problem } = entry;
  const summary = { name, scope, source, transport: definition?.type ?? null, state };
  return problem ? { ...summary, problem: formatProblem(problem) } : summary;
}

/** An entry in full, with its secrets masked. */
export function detailServer(status: ServerStatus): ServerDetails {
  const { entry } = status;
  const summary = { ...summarizeServer(status), line: entry.line() };
  if (entry.problem) return summary;
  const { definition } = entry;
  return {
    ...summary,
    digest: entry.digest(),
    target: describeTarget(definition),
    config: maskDefinition({ type: definition.type, ...entryJson({ definition, extras: {} }) }),
    ignoredKeys: Object.keys(entry.extras),
    warnings: entry.warnings.map(formatProblem),
  };
}
