import { type Env, ownValue } from "@mcpyard/core";
import { type CheckedTool, invalidTool } from "./definition.js";

const VARIABLE = /\$\{(?:(?:env:)?(\w+)(?::-([^{}]*))?\})?/g;

/** A tool's headers with their variables filled in, and the values that no error may repeat. */
export function expandHeaders(
  tool: CheckedTool,
  env: Env,
): { headers: [string, string][]; secrets: string[] } {
  const secrets: string[] = [];
  const headers = Object.entries(tool.headers).map(([header, template]): [string, string] => {
    const invalid = (problem: string) => invalidTool(tool, `headers.${header}: ${problem}`);
    const value = template.replace(VARIABLE, (_, name?: string, fallback?: string) => {
      if (!name) throw invalid("write a variable as ${VAR} or ${VAR:-default}");
      const found = ownValue(env, name)?.trim() || fallback;
      if (found === undefined) throw invalid(`${name} is not set`);
      secrets.push(found);
      return found;
    });
    if (/[^\t\x20-\x7e]/.test(value)) throw invalid("the value must be one line of ASCII");
    secrets.push(value.replace(/^(Bearer|Basic|Token) +/i, ""));
    return [header.toLowerCase(), value];
  });
  // Masking a short value, such as a version number, would only garble the text.
  return { headers, secrets: secrets.filter((secret) => secret.length >= 6) };
}
