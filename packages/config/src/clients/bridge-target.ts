import type { ServerDefinition } from "../entry/schema.js";

/** The server of ours that a bridge leads to. */
export interface BridgeTarget {
  readonly name: string;
  /** The first that it reads. Absent if it leads to whichever entry has the name. */
  readonly scope?: string | undefined;
}

/** The words of a bridge's command line that follow those which start the app. */
export function bridgeArguments(name: string, scopes: readonly string[]): string[] {
  return ["gateway", "--only", name, "--no-prefix", ...scopes.flatMap((scope) => ["--scope", scope])];
}

/** The reverse of `bridgeArguments`, for any entry. */
export function bridgeTarget(definition: ServerDefinition | undefined): BridgeTarget | undefined {
  const args = definition?.type === "stdio" ? definition.args : [];
  const at = args.indexOf("gateway");
  const [only, name, bare, flag, scope] = at === -1 ? [] : args.slice(at + 1);
  if (only !== "--only" || name === undefined || bare !== "--no-prefix") return undefined;
  return { name, scope: flag === "--scope" ? scope : undefined };
}
