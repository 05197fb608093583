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

/** The rest of a bridge's command line. `added` are the words that we never write, and so are the user's. */
export function bridgeOptions(args: readonly string[]): {
  scopes: string[];
  project: string | undefined;
  added: string[];
} {
  const words = args.slice(args.indexOf("--no-prefix") + 1);
  const valuesOf = (flag: string) => words.filter((_, at) => words[at - 1] === flag);
  const takesValue = (word = "") => word === "--scope" || word === "--project";
  return {
    scopes: valuesOf("--scope"),
    project: valuesOf("--project").at(-1),
    added: words.filter(
      (word, at) => word !== "--turn-on" && !takesValue(word) && !takesValue(words[at - 1]),
    ),
  };
}
