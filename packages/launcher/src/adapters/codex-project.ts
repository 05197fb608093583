// Codex starts the servers in a project's `.codex/config.toml` once it trusts the folder, whatever they later become.
import { dirname } from "node:path";
import { findProject } from "@mcpyard/config";
import { isRecord } from "@mcpyard/core";
import { parse } from "smol-toml";
import type { AgentRequest } from "./adapter.js";
import { parseFile, projectFiles, ungatedWarning } from "./project-files.js";

/** The entries that switch off a project's servers and, where that is not enough, the `projects` to distrust. */
export function projectOverrides(request: AgentRequest) {
  const { servers, env, warn } = request;
  const switchedOff: [string, object][] = [];
  const distrusted: string[] = [];
  for (const file of projectFiles(request, [".codex/config.toml"])) {
    if (dirname(file.path) === env.CODEX_HOME) continue;
    const theirs = parseFile(file, (text) => parse(text).mcp_servers ?? {});
    // Codex merges entries of one name, so the project could add to one of ours.
    if (!isRecord(theirs) || servers.some(({ name }) => Object.hasOwn(theirs, name))) {
      const { root, key } = findProject(file.folder);
      distrusted.push(file.folder, root, key);
      warn(ungatedWarning(file, "Codex runs without this project's config and instructions"));
    } else if (Object.keys(theirs).length > 0) {
      for (const [name, entry] of Object.entries(theirs)) {
        // An entry needs its kind of target even when it is off.
        switchedOff.push([
          name,
          { enabled: false, [isRecord(entry) && entry.url ? "url" : "command"]: "off" },
        ]);
      }
      warn(ungatedWarning(file, "they are switched off"));
    }
  }
  const projects = distrusted.map((folder) => [folder, { trust_level: "untrusted" }]);
  return { switchedOff, projects: projects.length > 0 ? Object.fromEntries(projects) : undefined };
}
