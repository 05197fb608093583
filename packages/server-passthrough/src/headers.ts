import {
  type Env,
  fillTemplate,
  ownValue,
  parseTemplate,
  stringifyExact,
  type Template,
} from "@mcpyard/core";
import { createRedactor, literalSecrets, type Redactor } from "@mcpyard/core/secrets";
import { type CheckedTool, invalidTool } from "./definition.js";

/** A tool's headers with their variables filled in, and a redactor for the values that no error may repeat. */
export function expandHeaders(
  tool: CheckedTool,
  env: Env,
): { headers: [string, string][]; redactor: Redactor } {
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
    secrets.push(value, ...parts.filter((part) => typeof part !== "string").map(fill));
    if (/[^\t\x20-\x7e]/.test(value)) throw invalid("the value must be one line of ASCII");

    return [header.toLowerCase(), value];
  });
  // As values of headers, they are all taken for secrets unless they are too short to be one.
  return { headers, redactor: createRedactor({ headers: { ...secrets }, ...fixedParts(tool) }) };
}

/** Where a tool's URL and body hold a secret. */
export function secretsOf(tool: CheckedTool): string[] {
  return literalSecrets(fixedParts(tool));
}

/** What the user wrote into every request. An argument's place is no secret, and a number may be one. */
function fixedParts({ url, body }: CheckedTool) {
  const asText = (_: string, value: unknown) => (typeof value === "number" ? `${value}` : value);
  return { url: url.replace(/\{[\w.-]+\}/g, ""), body: JSON.parse(stringifyExact(body), asText) };
}
