import { type Env, fillTemplate, ownValue, parseTemplate, type Template } from "@mcpyard/core";
import { type CheckedTool, invalidTool } from "./definition.js";

/** A tool's headers with their variables filled in, and the values that no error may repeat. */
export function expandHeaders(
  tool: CheckedTool,
  env: Env,
): { headers: [string, string][]; secrets: string[] } {
  const secrets: string[] = [];
  const headers = Object.entries(tool.headers).map(([header, template]): [string, string] => {
    const invalid = (problem: string) => invalidTool(tool, `headers.${header}: ${problem}`);
    const parts = parseTemplate(template);
    if (parts.some((part) => typeof part === "string" && part.includes("${"))) {
      throw invalid("write a variable as ${VAR} or ${VAR:-default}");
    }
    const fill = (part: Template[number]) =>
      fillTemplate(
        [part],
        ({ kind, name }) => (kind === "env" && ownValue(env, name)?.trim()) || undefined,
        ({ kind, name, written }) => {
          throw invalid(`${kind === "env" ? name : written} is not set`);
        },
      );
    const value = parts.map(fill).join("");
    secrets.push(...parts.filter((part) => typeof part !== "string").map(fill));
    if (/[^\t\x20-\x7e]/.test(value)) throw invalid("the value must be one line of ASCII");
    secrets.push(value.replace(/^(Bearer|Basic|Token) +/i, ""));
    return [header.toLowerCase(), value];
  });
  // Masking a short value, such as a version number, would only garble the text.
  return { headers, secrets: secrets.filter((secret) => secret.length >= 6) };
}
