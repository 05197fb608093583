import { BUILTINS, escapeTemplate, LITERAL_DOLLAR } from "@mcpyard/core";

/** A placeholder in a client's text. A `foreign` one, such as a prompt, means nothing to us. */
export interface Placeholder {
  readonly kind: "env" | "builtin" | "foreign";
  readonly name: string;
  readonly fallback?: string | undefined;
  readonly written: string;
}

/** How a client writes variables. */
export interface Syntax {
  /** Finds placeholders, with a group for each kind and one for the `fallback`. */
  readonly pattern?: RegExp;
  readonly env?: (name: string) => string;
  /** Whether it knows `${NAME:-default}`. */
  readonly defaults?: boolean;
  /** Whether it leaves a variable that is unset as the text that was written. */
  readonly leavesUnset?: boolean;
  /** The builtins, such as `workspaceFolder`, that it writes as we do. */
  readonly builtins?: readonly string[];
}

export const NO_VARIABLES: Syntax = {};

/** `${env:NAME}`, as VS Code and its forks write it. People leave out the `env:` often enough to read that too. */
export function editorSyntax(builtins: readonly string[]): Syntax {
  const kinds = [
    `(?<builtin>${BUILTINS.join("|")})`,
    String.raw`(?:env:)?(?<env>[A-Za-z_]\w*)(?::-(?<fallback>[^{}]*))?`,
    "(?:input|config|command|file|workspaceFolder):(?<foreign>[^{}]+)",
  ];
  return {
    pattern: new RegExp(String.raw`\$\{(?:${kinds.join("|")})\}`, "g"),
    env: (name) => `\${env:${name}}`,
    builtins,
  };
}

/** A client's text as literal pieces and placeholders. */
export function splitText(text: string, { pattern }: Syntax): (string | Placeholder)[] {
  const parts: (string | Placeholder)[] = [];
  let done = 0;
  for (const { 0: written, index, groups = {} } of pattern ? text.matchAll(pattern) : []) {
    const { builtin, foreign, env = groups.bare ?? "", fallback } = groups;
    const kind = builtin ? "builtin" : foreign ? "foreign" : "env";
    parts.push(text.slice(done, index), { kind, name: builtin ?? foreign ?? env, fallback, written });
    done = index + written.length;
  }
  return [...parts, text.slice(done)];
}

/** A client's text in our syntax. A foreign placeholder becomes an environment variable. */
export function readText(text: string, syntax: Syntax, lose: (reason: string) => void): string {
  return splitText(text, syntax)
    .map((part, index, { length }) => {
      if (typeof part === "string")
        return escapeTemplate(part).replace(/\$$/, () => (index < length - 1 ? LITERAL_DOLLAR : "$"));
      if (part.kind !== "foreign") {
        const isShadowed = part.kind === "env" && (BUILTINS as readonly string[]).includes(part.name);
        const fallback = part.fallback === undefined ? "" : `:-${escapeTemplate(part.fallback)}`;
        return `\${${isShadowed ? "env:" : ""}${part.name}${fallback}}`;
      }
      const name = variableName(part.name);
      lose(`only that client can fill in "${part.name}"; set the variable ${name} instead`);
      return `\${${name}}`;
    })
    .join("");
}

/** The conventional name of an environment variable for some words: `api-key` gives `API_KEY`. */
export function variableName(...words: string[]): string {
  const name = words
    .join("_")
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toUpperCase()
    .replace(/[^A-Z0-9]+/g, "_")
    .replace(/^_|_$/g, "");
  return /^[A-Z]/.test(name) ? name : `MCP_${name}`;
}
