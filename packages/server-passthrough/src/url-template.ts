import { ExactNumber, ownValue, YardError } from "@mcpyard/core";
import { type CheckedTool, invalidTool } from "./definition.js";

const PLACEHOLDER = /\{([\w.-]+)\}/g;

/** A URL whose path and query take arguments. */
export interface UrlTemplate {
  origin: string;
  /** The arguments that it takes. */
  names: Set<string>;
  fill(args: Record<string, unknown>): URL;
}

export function urlTemplate(tool: CheckedTool): UrlTemplate {
  const [, start = "", path = "", query = ""] =
    /^(https?:\/\/[^/?#\\]+)([^?#]*)([^#]*)/i.exec(tool.url.trim()) ?? [];
  if (tool.url.includes("${")) throw invalidTool(tool, "url: ${VAR} expands only in headers");
  if (start.includes("{")) throw invalidTool(tool, "url: an argument cannot be part of the host or port");
  if (!URL.canParse(start)) throw invalidTool(tool, "url: not an http or https URL");
  if (start.includes("@")) throw invalidTool(tool, "url: put credentials in an Authorization header");
  const { origin } = new URL(start);
  return {
    origin,
    names: new Set([...(path + query).matchAll(PLACEHOLDER)].map(([, name = ""]) => name)),
    fill(args) {
      const fill = (text: string) =>
        text.replace(PLACEHOLDER, (_, name) => encoded(name, ownValue(args, name)));
      const segments = path.split("/").map((segment) => {
        const filled = fill(segment);
        // Some servers decode a slash before they resolve dots, and some cut a segment at its semicolon.
        const climbs = filled.split(/%2F|%5C/i).some((part) => /^(\.|%2e){1,2}($|%3B)/i.test(part));
        if (filled === segment || (filled && !climbs)) return filled;
        throw new YardError("ARGUMENT_INVALID", `${segment} in the URL's path cannot be empty, "." or ".."`);
      });
      return new URL(origin + segments.join("/") + fill(query));
    },
  };
}

function encoded(name: string, value: unknown): string {
  if (["string", "number", "boolean"].includes(typeof value) || value instanceof ExactNumber)
    return encodeURIComponent(`${value}`.toWellFormed());
  throw new YardError(
    "ARGUMENT_INVALID",
    `The URL needs the argument "${name}", as a string, number or boolean`,
  );
}
