import type { Connection, Yard } from "@mcpyard/client";
import { describeRule, isPattern, restrictionsOf, setRules, type Verdict } from "@mcpyard/policy";
import type { ServerStatus } from "@mcpyard/trust";
import type { Style } from "../terminal/text.js";
import type { Command, PanelControl } from "../view.js";
import type { Fact } from "../widgets/facts.js";
import type { Tool } from "./tool-text.js";

const STYLES = { allow: "green", ask: "yellow", deny: "red", held: "yellow" } as const;

const KEYS: [Verdict, key: string, label: string][] = [
  ["allow", "a", "Allow"],
  ["ask", "s", "Ask"],
  ["deny", "d", "Deny"],
];

/** What becomes of a tool's calls, and why, unless it is simply allowed. */
export function standingOf(
  yard: Yard,
  connection: Connection,
  tool: Tool,
): { word: keyof typeof STYLES; style: Style; why: string | undefined } {
  const overseer = yard.oversight.of(connection);
  const { verdict = "allow", rule } = overseer?.ruling(tool) ?? {};
  if (verdict !== "deny" && overseer?.withholds(tool.name))
    return {
      word: "held",
      style: STYLES.held,
      why: "It is held: its server's pin does not have it like this. Press p to review that.",
    };
  return { word: verdict, style: STYLES[verdict], why: rule && `Rule: ${describeRule(rule)}` };
}

/** Each sets a rule for the tool in this project. */
export function verdictCommands(
  panel: PanelControl,
  connection: Connection,
  tool: Tool | undefined,
): Command[] {
  const { yard } = panel;
  async function set(verdict: Verdict, chosen: Tool): Promise<void> {
    await setRules(connection.name, [chosen.name], verdict, yard.options);
    yard.oversight.refresh({ atOnce: true });
    const { rule } = yard.oversight.of(connection)?.ruling(chosen) ?? {};
    if (rule && rule.verdict !== verdict)
      panel.notify(`A stricter rule still holds: ${describeRule(rule)}`, "yellow");
    else panel.notify(`Set "${chosen.name}" to ${verdict} in this project`, "green");
  }
  // A server could name a tool so that allowing it allows others.
  const isWide = tool && (tool.name.startsWith("@") || [tool.name, connection.name].some(isPattern));
  const obstacle = !tool
    ? "There is no tool to choose."
    : isWide && "As a rule, this name would cover other tools too.";
  return KEYS.map(([verdict, key, label]) => ({
    keys: [key],
    label,
    obstacle,
    run: () => tool && set(verdict, tool),
  }));
}

/** What restricts a server, and whether its pin holds anything back. */
export function policyFacts(yard: Yard, { entry }: ServerStatus, connection: Connection | undefined): Fact[] {
  const hasDrifted = connection && yard.oversight.of(connection)?.drift?.lines.length;
  return [
    [
      "Held",
      hasDrifted ? "It has changed since it was pinned. Press p to review that." : undefined,
      "yellow",
    ],
    ["Policy", restrictionsOf(yard.oversight.policy, entry).join(", ")],
  ];
}
