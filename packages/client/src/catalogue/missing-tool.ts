import { didYouMean, YardError } from "@mcpyard/core";
import { quoted } from "../errors.js";
import type { Catalogue } from "./catalogue.js";

/** Why a server's catalogue has no tool of that name. */
export function missingToolError(server: string, name: string, { tools = [], notes }: Catalogue): YardError {
  const note = notes.findLast((candidate) => candidate.tool === name);
  if (note)
    return new YardError(
      "TOOL_UNAVAILABLE",
      `${quoted(name)} of ${quoted(server)} is not offered: ${note.reason}`,
    );
  const names = tools.map((known) => known.name);
  const hint = didYouMean(name.slice(0, 200), names);
  return new YardError("TOOL_UNKNOWN", `${quoted(server)} has no tool named ${quoted(name)}`, {
    hint,
    remedy: hint ? undefined : { action: "tools", server },
  });
}
