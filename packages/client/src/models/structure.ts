import { ExactNumber } from "@mcpyard/core";
import type { ContentBlock } from "@modelcontextprotocol/client";

/** Each value costs a search of the whole text. */
const MAX_SEARCHES = 200;

/**
 * Whether the content already gives the values of `structuredContent`. Most servers send both, and a model
 * should not read a result twice. Some send only a summary as text.
 */
export function isSpelledOut(structure: unknown, content: readonly ContentBlock[]): boolean {
  const texts = content
    .flatMap((block) => (block.type === "text" ? block.text : valuesIn(block).map(String)))
    .filter(Boolean);
  const shown = [...texts, ...texts.flatMap(valuesInJson)].join("\n");
  const values = valuesIn(structure);
  if (values.length === 0) return texts.length > 0;
  const stride = Math.ceil(values.length / MAX_SEARCHES);
  return values.every((value, index) => index % stride !== 0 || gives(shown, value));
}

function gives(text: string, value: unknown): boolean {
  if (typeof value === "string") return text.includes(value);
  return new RegExp(`(?<![\\w.])${`${value}`.replace(/[.+]/g, "\\$&")}(?!\\w|\\.\\d*[1-9])`).test(text);
}

/** A text that is JSON may have escaped them. */
function valuesInJson(text: string): unknown[] {
  try {
    return /^\s*[[{]/.test(text) ? valuesIn(JSON.parse(text)) : [];
  } catch {
    return [];
  }
}

/** Without recursion, as a server chooses the depth. */
function valuesIn(root: unknown): unknown[] {
  const [values, pending]: [unknown[], unknown[]] = [[], [root]];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== "object" || value instanceof ExactNumber) values.push(value);
    else for (const item of Object.values(value ?? {})) pending.push(item);
  }
  return values;
}
