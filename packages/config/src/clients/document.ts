import type { Format } from "./format.js";
import { type ClientName, FORMATS } from "./formats/index.js";
import { tomlTable } from "./toml.js";

export type Entries = Readonly<Record<string, Record<string, unknown>>>;

/** All that is particular to a client. */
export function clientFormat(client: ClientName): Format {
  return FORMATS[client];
}

/** What a client is called in prose. */
export function clientTitle(client: ClientName): string {
  return FORMATS[client].title;
}

/** The name under which a client can hold a server. It is nearly always the same one. */
export function clientServerName(client: ClientName, name: string): string {
  const { legalName, syntax } = FORMATS[client];
  // opencode expands variables in a file's whole text, its keys included.
  const inert = syntax.pattern ? name.replace(syntax.pattern, (found) => found.replace(/\W/g, "-")) : name;
  return legalName?.(inert) ?? inert;
}

/** Entries by name under the client's own key: `{ mcpServers }` for Claude Code, `{ mcp }` for opencode. */
export function clientConfig(client: ClientName, entries: Entries): Record<string, unknown> {
  return FORMATS[client].container.reduceRight<Record<string, unknown>>(
    (inner, key) => ({ [key]: inner }),
    entries,
  );
}

/** A whole config file for the client, in JSON or TOML. */
export function clientConfigText(client: ClientName, entries: Entries): string {
  const { language, container } = FORMATS[client];
  if (language === "json") return `${JSON.stringify(clientConfig(client, entries), null, 2)}\n`;
  return Object.entries(entries)
    .map(([name, entry]) => tomlTable([...container, name], entry))
    .join("\n");
}
