import { isRecord, stringifyExact, withSpellings } from "@mcpyard/core";
import type { CheckedTool } from "./definition.js";
import type { UrlTemplate } from "./url-template.js";

export interface Outgoing {
  url: URL;
  method: string;
  body?: string;
}

/** Returns what turns a call's arguments into its request. */
export function requestBuilder(
  tool: CheckedTool,
  template: UrlTemplate,
): (args: Record<string, unknown>) => Outgoing {
  const declared = new Set(declaredNames(tool.inputSchema));
  const { method } = tool;
  const body = withSpellings(tool.body);
  return (given) => {
    const args = withSpellings(given);
    const url = template.fill(args);
    const fixed = [...Object.keys(tool.body), ...(method === "GET" ? url.searchParams.keys() : [])].map(
      folded,
    );
    // PHP and Rails take `model[]` for `model`.
    const isStatic = (key: string) =>
      [key, key.replace(/\[.*/s, "")].some((name) => fixed.includes(folded(name)));

    const rest = Object.entries(args).filter(
      ([key]) => !template.names.has(key) && (declared.has(key) || !isStatic(key)),
    );
    const fields = new Map([...Object.entries(body), ...rest]);
    if (method === "DELETE" && fields.size === 0) return { url, method };
    if (method !== "GET") return { url, method, body: stringifyExact(Object.fromEntries(fields)) };

    const query = new URLSearchParams();
    for (const [key, value] of fields) {
      if (url.searchParams.has(key)) url.searchParams.delete(key);
      for (const item of Array.isArray(value) ? withSpellings(value) : [value]) {
        if (item !== null) query.append(key, typeof item === "string" ? item : stringifyExact(item));
      }
    }
    url.search = [url.search.slice(1), query.toString()].filter(Boolean).join("&");
    return { url, method };
  };
}

/** Go and .NET services match keys in any letter case. */
function folded(key: string): string {
  return key.toLowerCase().toUpperCase();
}

function declaredNames(schema: unknown): string[] {
  if (!isRecord(schema)) return [];
  const branches = [schema.allOf, schema.anyOf, schema.oneOf].flat();
  return [
    ...Object.keys(isRecord(schema.properties) ? schema.properties : {}),
    ...branches.flatMap(declaredNames),
  ];
}
