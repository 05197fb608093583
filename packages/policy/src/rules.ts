import { printable } from "@mcpyard/core";
import { matchesPattern } from "@mcpyard/core/names";
import { type PolicyLayer, type PolicyScope, partsFor } from "./layer.js";

/** From the loosest to the strictest. */
export const VERDICTS = ["allow", "ask", "deny"] as const;

/** Whether a tool may be called, needs a person's yes, or is refused. */
export type Verdict = (typeof VERDICTS)[number];

/** One verdict of a policy, and where it is written. */
export interface Rule {
  /** A name or a pattern. */
  readonly server: string;
  /** A name, a pattern, `@writes` or `@destructive`. */
  readonly tool: string;
  readonly verdict: Verdict;
  readonly scope: PolicyScope;
  readonly source: string;
  /** The name or pattern of the callers that it is for, if it is not for everyone. */
  readonly caller?: string;
  /** Those of them that it is not for. */
  readonly exceptCallers?: readonly string[];
  /** What it does not cover, by names or patterns. */
  readonly except?: readonly { readonly server: string; readonly tool: string }[];
}

/** The verdict on a tool, and the rule that gave it, if any. */
export interface Ruling {
  readonly verdict: Verdict;
  /** The rule that decided. With none, a tool is allowed. */
  readonly rule?: Rule;
}

interface Hints {
  readonly readOnlyHint?: boolean | undefined;
  readonly destructiveHint?: boolean | undefined;
}

/** As much of a tool as a rule looks at. */
export interface RuledTool {
  readonly name: string;
  readonly annotations?: Hints | undefined;
}

/** By the specification, a tool that does not say otherwise may write, and may destroy. */
export const TOOL_CLASSES = new Map<string, (hints: Hints) => boolean>([
  ["@writes", ({ readOnlyHint }) => readOnlyHint !== true],
  ["@destructive", ({ readOnlyHint, destructiveHint }) => readOnlyHint !== true && destructiveHint !== false],
]);

const EVERY_KIND: Hints[] = [{ readOnlyHint: true }, { destructiveHint: false }, {}];

const ALLOWED: Ruling = Object.freeze({ verdict: "allow" });

/** Whether a key stands for many names: `*` is any run of characters, and `?` is any one. */
export function isPattern(key: string): boolean {
  return key.includes("*") || key.includes("?");
}

/** Every rule of the layers, or those that speak of one server. */
export function listRules(layers: readonly PolicyLayer[], server?: string): Rule[] {
  return layers.flatMap((layer) => {
    const { scope, source, policy, callers } = layer;
    const parts = server === undefined ? Object.entries(policy) : partsFor(layer, server);
    return parts.flatMap(([key, { tools = {}, except }]) =>
      Object.entries(tools).map(([tool, verdict]) => ({
        server: key,
        tool,
        verdict,
        scope,
        source,
        ...(callers && { caller: callers.key }),
        ...(callers?.except.length && { exceptCallers: callers.except }),
        ...(except && { except }),
      })),
    );
  });
}

/** The rules that speak of one server. */
export class ServerRules {
  readonly #server: string;
  readonly #layers: Rule[][];

  constructor(layers: readonly PolicyLayer[], server: string) {
    this.#server = server;
    this.#layers = layers.map((layer) => listRules([layer], server));
  }

  /** Whether any of them denies or asks. */
  get restricts(): boolean {
    return this.#layers.flat().some(({ verdict }) => verdict !== "allow");
  }

  /** Within a layer, a rule that names the tool beats a pattern. Otherwise the strictest wins. */
  decide(tool: RuledTool): Ruling {
    const standing = this.#layers.flatMap((rules) => {
      const matching = rules.filter((rule) => covers(rule, this.#server, tool));
      const naming = matching.filter(namesTool);
      return matching.filter((rule) => !naming.some((other) => beats(other, rule)));
    });
    const verdict = VERDICTS.findLast((each) => standing.some((rule) => rule.verdict === each));
    return verdict ? { verdict, rule: standing.find((rule) => rule.verdict === verdict) } : ALLOWED;
  }

  /** The ruling, if it is the same whatever the server says of the tool. Then nothing need be started. */
  decideByName(name: string): Ruling | undefined {
    const rulings = EVERY_KIND.map((annotations) => this.decide({ name, annotations }));
    return rulings.every(({ verdict }) => verdict === rulings[0]?.verdict) ? rulings[0] : undefined;
  }
}

function covers({ tool, except }: Rule, server: string, { name, annotations }: RuledTool): boolean {
  if (except?.some((one) => matchesPattern(one.server, server) && matchesPattern(one.tool, name)))
    return false;
  return TOOL_CLASSES.get(tool)?.(annotations ?? {}) ?? matchesPattern(tool, name);
}

function namesTool({ tool }: Rule): boolean {
  return !TOOL_CLASSES.has(tool) && !isPattern(tool);
}

/** A rule for every server's `search` is no exception to a rule that names its server. */
function beats(naming: Rule, other: Rule): boolean {
  return isPattern(naming.server)
    ? isPattern(other.server) && !namesTool(other)
    : isPattern(other.server) || !namesTool(other);
}

const OWNERS: Record<PolicyScope, string> = {
  managed: "the managed policy",
  user: "the user's policy for every project",
  local: "the user's policy for this project",
  project: "the repository's policy",
  session: "this session's policy",
  caller: "the policy for this caller",
};

/** A layer as the subject of a sentence. */
export function describeScope(scope: PolicyScope): string {
  return OWNERS[scope];
}

/** Such as `the managed policy says deny for "delete_*" of "github"`. */
export function describeRule({ server, tool, verdict, scope }: Rule): string {
  return printable(`${OWNERS[scope]} says ${verdict} for "${tool}" of "${server}"`);
}
