/** A `${…}` in a value. */
export interface Reference {
  /** `builtin` is a folder such as `workspaceFolder`; `foreign` only another client can fill in. */
  readonly kind: "env" | "builtin" | "secret" | "foreign";
  readonly name: string;
  /** What follows `:-`. */
  readonly fallback?: Template;
  readonly written: string;
}

/** Literal text and references, in order. */
export type Template = readonly (string | Reference)[];

/** The variables of a template that come from no environment. */
export const BUILTINS = [
  "workspaceFolder",
  "workspaceFolderBasename",
  "userHome",
  "pathSeparator",
  "/",
] as const;

const MAX_NESTING = 16;
const HEAD = /\$\{(?:(env|secret|input|config|command):|(user_config)\.)?([\w./-]{1,256}?)(\}|:-)/y;

/** `$${` stands for a literal `${`. Anything that is not a reference, such as `${a%b}`, is literal too. */
export function parseTemplate(text: string, nesting = 0): Template {
  const parts: (string | Reference)[] = [];
  let literalFrom = 0;
  let closers: Map<number, number> | undefined;
  for (let at = text.indexOf("${"); at !== -1; at = text.indexOf("${", Math.max(at + 2, literalFrom))) {
    if (at > literalFrom && text[at - 1] === "$") {
      parts.push(text.slice(literalFrom, at - 1));
      literalFrom = at;
      continue;
    }
    HEAD.lastIndex = at;
    const [head, prefix, bundlePrefix, name = "", ending] = HEAD.exec(text) ?? [];
    const kind = head && kindOf(prefix ?? bundlePrefix, name);
    if (!kind) continue;
    closers ??= ending === "}" ? undefined : matchBraces(text);
    const close = ending === "}" ? at + head.length - 1 : closers?.get(at + 1);
    if (close === undefined || nesting > MAX_NESTING) continue;
    const fallback =
      ending === "}" ? undefined : parseTemplate(text.slice(at + head.length, close), nesting + 1);
    parts.push(text.slice(literalFrom, at), { kind, name, fallback, written: text.slice(at, close + 1) });
    literalFrom = close + 1;
  }
  parts.push(text.slice(literalFrom));
  return parts.filter((part) => part !== "");
}

/** Text that expands to exactly `text`. */
export function escapeTemplate(text: string): string {
  return text.replaceAll("${", () => "$${");
}

/** A `$` where a plain one would be misread: before a reference, or before a bare name in `env` or `headers`. */
export const LITERAL_DOLLAR = "${MCPYARD_DOLLAR:-$}";

function kindOf(prefix: string | undefined, name: string): Reference["kind"] | undefined {
  if (prefix) return prefix === "env" || prefix === "secret" ? prefix : "foreign";
  if ((BUILTINS as readonly string[]).includes(name)) return "builtin";
  return /^[A-Za-z_]\w*$/.test(name) ? "env" : undefined;
}

function matchBraces(text: string): Map<number, number> {
  const closers = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    if (brace === "{") open.push(index);
    else closers.set(open.pop() ?? -1, index);
  }
  return closers;
}

/** Every reference, those inside fallbacks included. */
export function referencesIn(template: Template): Reference[] {
  return template.flatMap((part) =>
    typeof part === "string" ? [] : [part, ...referencesIn(part.fallback ?? [])],
  );
}

/** Fills in a template. A fallback replaces a value that is unset or empty. Values are not expanded again. */
export function fillTemplate(
  template: Template,
  lookUp: (reference: Reference) => string | undefined,
  onUnset: (reference: Reference) => void,
): string {
  return template
    .map((part) => {
      if (typeof part === "string") return part;
      const value = lookUp(part);
      if (!value && part.fallback) return fillTemplate(part.fallback, lookUp, onUnset);
      if (value === undefined) onUnset(part);
      return value ?? "";
    })
    .join("");
}
