// What `shell.ts` does for a POSIX shell, for cmd and PowerShell. Both join all the words after a flag into a script.
import { parseTemplate, type Reference, YardError } from "@mcpyard/core";
import type { StdioDefinition } from "../entry/schema.js";
import { VALUE_PREFIX } from "./shell.js";

type Shell = "cmd" | "powershell";
type CommandLine = Pick<StdioDefinition, "command" | "args">;

const POWERSHELL_VALUE_FLAG = /^[-/](ex\w*|ep|w\w*|v\w*|if|in\w+format|o\w*|psc\w*|con\w+|settings\w*)$/i;
/** Stands for a value while the text around it is read. No argument can hold one. */
const SLOT = "\0";

/** The shell of a command line, and the first of `args` that is its script. */
export function windowsScriptOf({ command, args }: CommandLine): { shell: Shell; start: number } | undefined {
  // From WSL, a Windows program gets no variables.
  const program =
    process.platform === "win32" ? /(?:^|[/\\])(cmd|pwsh|powershell)(\.exe)?$/i : /(?:^|\/)(pwsh)$/;
  const name = program.exec(command)?.[1]?.toLowerCase();
  if (!name) return undefined;
  const shell = name === "cmd" ? "cmd" : "powershell";
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    if (shell === "cmd") {
      if (/^(\/[\w:]+)*\/[ck]$/i.test(word)) return { shell, start: at + 1 };
      if (!word.startsWith("/")) break;
    } else if (/^(--?|\/)c(om\w*|o)?$/i.test(word)) return { shell, start: at + 1 };
    else if (/^[-/](f(i|il|ile)?|e|ec|en\w*)$/i.test(word)) break;
    else if (POWERSHELL_VALUE_FLAG.test(word)) at++;
    // With no flag, `powershell` takes a script and `pwsh` a file.
    else if (!/^[-/]/.test(word)) return name === "powershell" ? { shell, start: at } : undefined;
  }
  return undefined;
}

/** That script, unless it is cmd's plain `/c PROGRAM ARG…`, which reads like any command line. */
export function windowsScriptText(line: CommandLine): string | undefined {
  const { shell, start } = windowsScriptOf(line) ?? {};
  const words = start === undefined ? [] : line.args.slice(start);
  const isScript =
    shell === "powershell" || isOneString(words) || words.some((word) => /^(&&?|\|\|?)$/.test(word));
  return isScript ? words.join(" ") : undefined;
}

const isOneString = (words: readonly string[]) => words.length === 1 && /\s/.test(words[0] as string);

/** The words of a script in which each reference has become one of the shell's own variables, and those variables. */
export function windowsScriptWithVariables(
  shell: Shell,
  written: readonly string[],
  fill: (reference: Reference) => string | undefined,
): { words: string[]; variables: Record<string, string> } {
  const slots: Slot[] = [];
  const words = written.map((word) =>
    parseTemplate(word)
      .map((part) => {
        if (typeof part === "string") return part;
        const value = fill(part);
        // Windows has no empty variables, and cmd would leave the name of one in the line.
        if (!value) return value ?? part.written;
        slots.push({ name: `${VALUE_PREFIX}${slots.length + 1}`, value, reference: part });
        return SLOT;
      })
      .join(""),
  );
  if (slots.length === 0) return { words, variables: {} };
  const values = shell === "cmd" ? valuesForCmd(words, slots) : slots.map(({ value }) => value);
  const names = slots.map(({ name }) => (shell === "cmd" ? `%${name}%` : `\${env:${name}}`));
  return {
    words: (shell === "cmd" ? words : [inDoubleQuotes(words.join(" "))]).map((word) =>
      word.replaceAll(SLOT, () => names.shift() as string),
    ),
    variables: Object.fromEntries(slots.map(({ name }, at) => [name, values[at] as string])),
  };
}

interface Slot {
  readonly name: string;
  readonly value: string;
  readonly reference: Reference;
}

/** cmd reads a line after it has filled in the variables, so each value brings the quotes that its place lacks. */
function valuesForCmd(words: string[], slots: Slot[]): string[] {
  // As Node writes the line, less the outer quotes that cmd drops.
  const line = words.map((word) => (/[ \t"]|^$/.test(word) ? `"${word}"` : word)).join(" ");
  const texts = line.replace(/^"(.*)"([^"]*)$/s, "$1$2").split(SLOT);
  return slots.map(({ value, reference }, at) => {
    if (/[\r\n]/.test(value))
      throw new YardError(
        "ENTRY_INVALID",
        `${reference.written} holds a line break, which cmd cannot pass on`,
      );
    const before = texts.slice(0, at + 1).join(SLOT);
    const isQuoted = before.split('"').length % 2 === 0;
    if (!isQuoted && /(^|[&|(])\s*set\s[^&|]*$/i.test(before)) return value.replace(/["&|<>()^]/g, "^$&");
    // In a script, as in `sh`, a value of several words stays several. A folder is one, whatever it holds.
    const maySplit = isOneString(words) && reference.kind !== "builtin";
    const needsQuotes = !isQuoted && (/["&|<>()^]/.test(value) || (!maySplit && /\s/.test(value)));
    const meetsQuote = needsQuotes || texts[at + 1]?.startsWith('"');
    const escaped = value.replace(/(\\*)("|$)/g, (all, slashes, quote) =>
      quote || meetsQuote ? `${slashes}${slashes}${quote}${quote}` : all,
    );
    return needsQuotes ? `"${escaped}"` : escaped;
  });
}

const POWERSHELL_TOKEN = /'(?:[^']|'')*'|"(?:[^"`]|`.)*"|#.*|(?:\$\{[^}]*\}|`.|[^\s'";|&(){},`])+/g;

/** PowerShell fills in a variable as text wherever it stands in double quotes, so each word with a slot gets those. */
function inDoubleQuotes(script: string): string {
  return script.replace(POWERSHELL_TOKEN, (token, at: number) => {
    if (!token.includes(SLOT) || token.startsWith("#")) return token;
    if (token.startsWith('"')) return token.replace(/(?<=\$\()[^()]*(?=\))/g, inDoubleQuotes);
    if (token.startsWith("'"))
      return `"${token
        .slice(1, -1)
        .replaceAll("''", "'")
        .replace(/[`$"\u201c-\u201e]/g, "`$&")}"`;
    const before = script.slice(0, at);
    if (!/(^|[;|{\n]|&&)\s*$/.test(before)) return `"${token}"`;
    // At a statement's start it is an assignment, or a program, which in quotes has to be called.
    const [, target, value] = /^(\$[\w:]+\+?=)(.*)$/s.exec(token) ?? [];
    return target ? `${target}"${value}"` : `& "${token}"`;
  });
}
