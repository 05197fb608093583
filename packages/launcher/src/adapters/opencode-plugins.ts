// A plugin of opencode is code, so the servers that it adds cannot be known, or bridged, in advance.
// Where a policy may concern them, one more plugin runs after the others and switches them off.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { AgentRequest } from "./adapter.js";
import type { Table } from "./fields.js";
import { userFolder } from "./opencode-config.js";
import { filesIn, foldersAbove, homeOf } from "./project-files.js";

/** The plugin to add, if one is needed. Any plugin makes opencode install a package first. */
export function gatePlugins(request: AgentRequest, layers: readonly Table[]): string[] {
  const { servers, kept, isSealed, restricted, env, file } = request;
  const patterns = isSealed ? ["*"] : restricted;
  if (patterns.length === 0) return [];
  const folders = [
    ...[homeOf(request), ...foldersAbove(request)].map((folder) => join(folder, ".opencode")),
    userFolder(request),
    env.OPENCODE_CONFIG_DIR || [],
  ].flat();
  const isListed = layers.some(({ plugin, plugins }) => [plugin ?? [], plugins ?? []].flat().length > 0);
  if (!isListed && filesIn(folders, ["plugin", "plugins"]).length === 0) return [];
  const sources = patterns.map((glob) =>
    glob.replace(/[^\w-]/g, (sign) => ({ "*": ".*", "?": "." })[sign] ?? `\\${sign}`),
  );
  const code = `const known = new Set(${JSON.stringify([...servers, ...kept].map(({ name }) => name))});
const restricted = new RegExp(${JSON.stringify(`^(${sources.join("|")})$`)}, "s");
export const Gate = async () => ({
  config({ mcp = {} }) {
    for (const name of Object.keys(mcp)) if (!known.has(name) && restricted.test(name)) mcp[name] = { enabled: false };
  },
});
`;
  return [pathToFileURL(file("gate.mjs", code)).href];
}
