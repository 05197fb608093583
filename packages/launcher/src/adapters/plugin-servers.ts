// Claude Code and Codex lay out a plugin alike.
import { join, resolve } from "node:path";
import { isRecord } from "@mcpyard/core";
import { type Table, tableAt } from "./fields.js";
import { jsonIn } from "./project-files.js";

/** The entries in a plugin's `.mcp.json` and its manifest, which holds them or names their files. */
export function pluginServers(root: string, manifest: Table): [string, Table][] {
  const maps = [join(root, ".mcp.json"), manifest.mcpServers ?? []].flat().map((source) => {
    const map = typeof source === "string" ? jsonIn(resolve(root, source)) : tableAt(source);
    return isRecord(map.mcpServers) ? map.mcpServers : map;
  });
  return Object.entries(Object.assign({}, ...maps)).filter((pair): pair is [string, Table] =>
    isRecord(pair[1]),
  );
}
