// `allowTools` names a tool as `<server>__<tool>`, whether or not a gateway stands in between.
import { legalName, matchesPattern, Namer } from "@mcpyard/core/names";
import { GATEWAY_NAMING } from "@mcpyard/server-gateway/description";
import type { OwnServer } from "./context.js";

export type NamedServer = Pick<OwnServer, "name"> &
  Partial<Pick<OwnServer, "tools" | "behind" | "standsFor">>;

/** The configured servers' tools by their own names, as far as they are known. */
export type KnownTools = ReadonlyMap<string, readonly string[]>;

/** Tools that a pattern asks for: those of the injected server itself, or `of` one that is behind it. */
export interface Wish {
  readonly glob: string;
  readonly of?: string;
}

const gatewayNamer = new Namer(GATEWAY_NAMING);

/** Globs here hold only name characters and `*`, as agents take them. */
function matchesGlob(glob: string, name: string): boolean {
  return matchesPattern(glob, legalName(name));
}

/** A pattern's globs for the server and for the tool. */
export function splitPattern(pattern: string): { server: string; tool: string } {
  const [, server = "", tool = "*"] = /^(?:mcp__)?(.*?)(?:__(.+))?$/.exec(pattern) ?? [];
  return { server, tool };
}

/** Every tool of an injected server that is known, by the name that it serves it under. */
export function toolsOf({ behind = [], standsFor = "", tools }: NamedServer, known: KnownTools): string[] {
  const behindGateway = (name: string) =>
    (known.get(name) ?? []).map((tool) => gatewayNamer.name([name, tool]));
  return [
    ...new Set([
      ...(tools?.readOnly ?? []),
      ...(tools?.other ?? []),
      ...(known.get(standsFor) ?? []),
      ...behind.flatMap(behindGateway),
    ]),
  ];
}

/** What a pattern asks of one injected server. */
export function wishesOf(pattern: string, { name, behind }: NamedServer): Wish[] {
  const { server: serverGlob, tool: glob } = splitPattern(pattern);
  if (!behind) return matchesGlob(serverGlob, name) ? [{ glob }] : [];
  if (serverGlob === name || (serverGlob === "*" && glob === "*")) return [{ glob }];
  // Spelled out, so that a `*` for the server cannot run on into a tool's name.
  return behind.filter((server) => matchesGlob(serverGlob, server)).map((of) => ({ glob, of }));
}

/** The names, as the injected server serves them, that grant a wish. With `takesGlobs` they may hold `*`. */
export function servedNames(
  { glob, of }: Wish,
  server: NamedServer,
  known: KnownTools,
  takesGlobs: boolean,
): string[] {
  const { behind = [] } = server;
  const isGlob = glob.includes("*");
  if (of === undefined) {
    if (takesGlobs) return [glob];
    const matched = toolsOf(server, known).filter((name) => matchesGlob(glob, name));
    return matched.length > 0 || isGlob ? matched : [glob];
  }
  // A denial names a tool as it is served, so that spelling counts as well as its own.
  const matched = (known.get(of) ?? []).flatMap((tool) => {
    const served = gatewayNamer.name([of, tool]);
    return matchesGlob(glob, tool) || served === `${legalName(of)}__${glob}` ? served : [];
  });
  if (!isGlob) return matched.length > 0 ? matched : [gatewayNamer.name([of, glob])];
  const prefix = takesGlobs && gatewayNamer.prefixOf(of, behind);
  // A shortened name may no longer match the glob that its own name does.
  return prefix ? [prefix + glob, ...matched.filter((name) => !matchesGlob(prefix + glob, name))] : matched;
}

/** The `allowTools` pattern for a tool as an agent names it, if it is an injected server's. */
export function patternFor(tool: string, servers: readonly NamedServer[]): string | undefined {
  const name = tool.replace(/^mcp__/, "");
  const owner = servers
    .filter((server) => name.startsWith(`${legalName(server.name)}_`))
    .sort((a, b) => b.name.length - a.name.length)[0];
  if (!owner) return undefined;
  const own = name.slice(owner.name.length).replace(/^__?/, "");
  return owner.behind && own.includes("__") ? own : `${legalName(owner.name)}__${own}`;
}
