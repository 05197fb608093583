import type { Connection, ToolNote, Yard } from "@mcpyard/client";
import { counted } from "@mcpyard/core";
import type { Finding, Severity } from "../report.js";
import { checkWithheld } from "./policy.js";

/** The usual rule of thumb. Each model has its own tokenizer, so none would be exact. */
const BYTES_PER_TOKEN = 4;

const ACTIONS: Record<ToolNote["action"], { severity: Severity; says: string; fix: string }> = {
  excluded: {
    severity: "warning",
    says: "left out as unusable",
    fix: "Update the server, or report the fault to its authors.",
  },
  hidden: {
    severity: "info",
    says: "hidden by its entry",
    fix: 'To have them, change the entry\'s "includeTools" or "excludeTools".',
  },
  repaired: {
    severity: "info",
    says: "repaired",
    fix: "They work from here. For other clients, report the fault to the server's authors.",
  },
  renamed: {
    severity: "info",
    says: "renamed",
    fix: 'Use the new names. A short server name of letters, digits and "-" avoids most renaming.',
  },
};

/** What became of the tools that a server has just listed, and what they cost. */
export function checkTools(yard: Yard, connection: Connection, manyTokens: number) {
  const { name, catalogue } = connection;
  const { tools = [] } = catalogue;
  const notes = yard.toolNotes(name);
  const findings = Object.entries(ACTIONS).flatMap(([action, { severity, says, fix }]): Finding[] => {
    const matching = notes.filter((note) => note.action === action);
    if (matching.length === 0) return [];
    const count = new Set(matching.map(({ tool }) => tool)).size;
    const evidence = matching.map(({ tool, reason }) => `${tool}: ${reason}`);
    const kind = `tools-${action as ToolNote["action"]}` as const;
    return [{ kind, severity, message: `has ${counted(count, "tool")} ${says}`, evidence, fix }];
  });
  findings.push(...checkWithheld(yard, connection));
  if (tools.length === 0 && findings.length === 0) {
    const fix = "If it should, check its args and env: many servers offer tools only once configured.";
    findings.push({ kind: "no-tools", severity: "info", message: "offers no tools", fix });
  }

  const costs = tools.map(({ name: tool, description, inputSchema }) => {
    const text = JSON.stringify({ name: tool, description, inputSchema });
    return { tool, tokens: Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN) };
  });
  const tokens = costs.reduce((sum, cost) => sum + cost.tokens, 0);
  if (tokens > manyTokens) {
    const largest = costs.sort((a, b) => b.tokens - a.tokens).slice(0, 3);
    findings.push({
      kind: "token-cost",
      severity: "warning",
      message: `has tools that take about ${tokens.toLocaleString("en")} tokens of a model's context`,
      evidence: largest.map((cost) => `${cost.tool}: about ${counted(cost.tokens, "token")}`),
      fix: 'Name the tools that you need in the entry\'s "includeTools".',
    });
  }
  return { count: tools.length, tokens, findings };
}
