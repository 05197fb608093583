import { type Rule, type RuledTool, ServerRules, type Verdict } from "./rules.js";

/** The rules that still decide otherwise than `verdict` for some of the tools that `keys` mean. */
export function rivalRules(
  rules: ServerRules,
  keys: readonly string[],
  verdict: Verdict,
  listed: readonly RuledTool[] = [],
): Rule[] {
  const policy = { "*": { tools: Object.fromEntries(keys.map((key) => [key, "deny" as const])) } };
  const meant = new ServerRules([{ scope: "session", source: "", policy }], "");
  const unlisted = keys.filter((key) => !key.startsWith("@") && !listed.some(({ name }) => name === key));
  const rulings = [
    ...listed.filter((tool) => meant.decide(tool).rule).map((tool) => rules.decide(tool)),
    ...unlisted.map((name) => rules.decideByName(name)),
  ];
  const deciding = new Set(rulings.flatMap((ruling) => ruling?.rule ?? []));
  return [...deciding].filter((rule) => rule.verdict !== verdict);
}
