import { isRecord, printable, YardError } from "@mcpyard/core";
import { SCOPES } from "./entry/entry.js";
import type { ConfigOptions } from "./options.js";

/** Without types, each of these mistakes would only leave servers out. Throws `OPTION_INVALID`. */
export function assertConfigOptions({ scopes = [], sources = [], mcpConfig = [] }: ConfigOptions): void {
  const fail = (message: string) => new YardError("OPTION_INVALID", message);
  for (const [option, value] of Object.entries({ scopes, sources, mcpConfig }))
    if (!Array.isArray(value)) throw fail(`\`${option}\` must be a list`);
  for (const scope of scopes)
    if (!SCOPES.includes(scope))
      throw fail(`"${printable(String(scope))}" is not a scope; the scopes are ${SCOPES.join(", ")}`);
  for (const source of sources)
    if (typeof source?.name !== "string" || !(source.skipInvalid || isRecord(source.mcpServers)))
      throw fail("Each of `sources` must be { name, mcpServers: { NAME: entry } }");
}
