// `allowTools` names a tool as `<server>__<tool>`, whether or not a gateway stands in between.
import type { OwnServer } from "./context.js";

export type NamedServer = Pick<OwnServer, "name"> & Partial<Pick<OwnServer, "tools" | "behind">>;

const legal = (name: string) => name.replace(/[^\w-]/g, "_");

/** Globs here hold only name characters and `*`, as agents take them. */
export function matchesGlob(glob: string, name: string): boolean {
  return new RegExp(`^${glob.replace(/\*+/g, ".*")}$`).test(name);
}

/** The globs of `server`'s own tool names that a pattern stands for. */
export function toolGlobs(pattern: string, { name, behind }: NamedServer): string[] {
  const [, serverGlob = "", toolGlob = "*"] = /^(?:mcp__)?(.*?)(?:__(.+))?$/.exec(pattern) ?? [];
  if (!behind) return matchesGlob(serverGlob, legal(name)) ? [toolGlob] : [];
  if (serverGlob === name || (serverGlob === "*" && toolGlob === "*")) return [toolGlob];
  // Spelled out, so that a `*` for the server cannot run on into a tool's name.
  const matched = behind.map(legal).filter((server) => matchesGlob(serverGlob, server));
  return matched.map((server) => `${server}__${toolGlob}`);
}

/** The `allowTools` pattern for a tool as an agent names it, if it is an injected server's. */
export function patternFor(tool: string, servers: readonly NamedServer[]): string | undefined {
  const name = tool.replace(/^mcp__/, "");
  const owner = servers
    .filter((server) => name.startsWith(`${legal(server.name)}_`))
    .sort((a, b) => b.name.length - a.name.length)[0];
  if (!owner) return undefined;
  const own = name.slice(owner.name.length).replace(/^__?/, "");
  return owner.behind && own.includes("__") ? own : `${legal(owner.name)}__${own}`;
}
