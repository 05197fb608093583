import { parseTemplate, type Reference } from "@mcpyard/core";
import type { StdioDefinition } from "../entry/schema.js";

const SHELL = /(^|[/\\])(ba|z|da|a|m?k|fi)?sh(\.exe)?$/;
/** These pass their environment on to the program that they start. */
const WRAPPER = /(^|[/\\])(env|nice|nohup|timeout|stdbuf|setsid|busybox)$/;

/** With a number, it names a variable that carries a value to a script. */
export const VALUE_PREFIX = "MCPYARD_VALUE_";

/** Which of `args` is a shell's `-c` script, or -1. */
export function scriptIndex({ command, args }: Pick<StdioDefinition, "command" | "args">): number {
  const words = [command, ...args];
  const shell = SHELL.test(command)
    ? 0
    : WRAPPER.test(command)
      ? words.findIndex((word) => SHELL.test(word))
      : -1;
  let takesScript = false;
  for (let index = shell; shell !== -1 && index < args.length; index++) {
    const word = args[index] as string;
    if (!/^[-+][\w-]*$/.test(word)) return takesScript ? index : -1;
    takesScript ||= /^(-[a-zA-Z]*c[a-zA-Z]*|--command)$/.test(word);
    if (/^([-+][a-zA-Z]*[oO]|--(rc|init-)file)$/.test(word)) index++;
  }
  return -1;
}

/**
 * A script in which each reference has become one of the shell's own variables, and those variables.
 * A value is then never read as code. What `fill` gives no value for stays as written.
 */
export function scriptWithVariables(
  { command, args }: StdioDefinition,
  index: number,
  fill: (reference: Reference) => string | undefined,
): { script: string; variables: Record<string, string> } {
  const isFish = [command, ...args.slice(0, index)].some((word) => /(^|[/\\])fish$/.test(word));
  const variables: Record<string, string> = {};
  const open: string[] = [];
  let script = "";
  for (const part of parseTemplate(args[index] as string)) {
    const value = typeof part === "string" ? undefined : fill(part);
    if (value === undefined) {
      const text = typeof part === "string" ? part : part.written;
      followQuotes(text, script.at(-1), open);
      script += text;
      continue;
    }
    const name = `${VALUE_PREFIX}${Object.keys(variables).length + 1}`;
    variables[name] = value;
    const quote = open.at(-1);
    const expansion = isFish ? `$${name}""` : `\${${name}}`;
    // Single quotes expand nothing, so they are closed around it. A folder is one word, whatever it holds.
    if (quote === "'") script += `'"${expansion}"'`;
    else script += quote !== '"' && (part as Reference).kind === "builtin" ? `"${expansion}"` : expansion;
  }
  return { script, variables };
}

/** Keeps `open`, the quotes, substitutions and comment that are open, up to date with more of a script. */
function followQuotes(text: string, before: string | undefined, open: string[]): void {
  for (let at = 0; at < text.length; at++) {
    const [character, previous = " ", inside] = [text[at] as string, text[at - 1] ?? before, open.at(-1)];
    if (inside === "'" || inside === "#") {
      if (character === (inside === "#" ? "\n" : "'")) open.pop();
    } else if (character === "\\") at++;
    else if (character === (inside === "(" ? ")" : inside)) open.pop();
    else if (character === "`" || (character === "(" && previous === "$")) open.push(character);
    else if (inside !== '"' && (/["'(]/.test(character) || (character === "#" && /[\s;]/.test(previous))))
      open.push(character);
  }
}
