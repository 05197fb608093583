import type { Scope } from "@mcpyard/config";
import type { Policy, ServerPolicy } from "@mcpyard/config/settings";
import { matchesPattern } from "@mcpyard/core/names";

/**
 * Whose a layer is. `user` and `local` stand in the user config, for every project and for this one.
 * `project` is the repository's, and `session` is a profile's or a host's. `caller` is one key of `callers`.
 */
export type PolicyScope = "managed" | "user" | "local" | "project" | "session" | "caller";

/** One `policy` block. */
export interface PolicyLayer {
  readonly scope: PolicyScope;
  /** Its file, or the label of a source that is no file. */
  readonly source: string;
  readonly policy: Policy;
  /** Whom it is for, in the scope `caller`. */
  readonly callers?: { readonly key: string; readonly except: readonly string[] };
}

/** The parts of a layer that speak of a server, each with the name or pattern that it stands under. */
export function partsFor({ policy }: PolicyLayer, server: string): [key: string, part: ServerPolicy][] {
  return Object.entries(policy).filter(([key]) => matchesPattern(key, server));
}

/** The secret-looking variables that the layers pass to a server. A repository can pass none. */
export function inheritEnvOf(layers: readonly PolicyLayer[], server: string): true | string[] {
  const given = layers
    .filter(({ scope }) => scope !== "project")
    .flatMap((layer) => partsFor(layer, server).map(([, { inheritEnv }]) => inheritEnv));
  return given.includes(true) || given.filter((one) => Array.isArray(one)).flat();
}

/** Whether one process serves all of the user's callers. Only the user's own layers can say yes, and any can say no. */
export function isShared(layers: readonly PolicyLayer[], server: { name: string; scope: Scope }): boolean {
  const said = (some: readonly PolicyLayer[]) =>
    some.flatMap((layer) => partsFor(layer, server.name).map(([, { share }]) => share));
  // A repository could otherwise get it by giving its server a name that the user shares everywhere.
  const own = layers.filter(
    ({ scope }) => scope === "local" || (scope === "user" && server.scope !== "project"),
  );
  return said(own).includes(true) && !said(layers).includes(false);
}

/** What one layer lets a confined server reach. Paths are as they were written. */
export interface SandboxLayer {
  readonly scope: PolicyScope;
  readonly read: readonly string[];
  readonly write: readonly string[];
  readonly net: readonly string[];
}

/** The layers that confine a server. If there are any, it gets only what all of them allow. */
export function sandboxLayers(layers: readonly PolicyLayer[], server: string): SandboxLayer[] {
  return layers.flatMap((layer) => {
    const blocks = partsFor(layer, server).flatMap(([, { sandbox }]) => sandbox ?? []);
    const all = (key: "read" | "write" | "net") => blocks.flatMap((block) => block[key] ?? []);
    return blocks.length > 0
      ? { scope: layer.scope, read: all("read"), write: all("write"), net: all("net") }
      : [];
  });
}
