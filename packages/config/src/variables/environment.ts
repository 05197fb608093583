import { inheritedEnv, mergeEnv, printable } from "@mcpyard/core";
import { matchesPattern } from "@mcpyard/core/names";
import { isSecretName, isSecretVariable } from "@mcpyard/core/secrets";
import type { Scope } from "../entry/entry.js";
import type { InheritEnv, ServerDefinition } from "../entry/schema.js";
import { definitionReferences, namesInCommand } from "./references.js";

/** Without its password, a proxy lets no server reach the network. */
const PROXY = /^(https?|all)_proxy$/i;
/** Without its private index, a runner would fetch a stranger's package of the same name from the public one. */
const INDEX = /^((PIP|UV)_(EXTRA_|DEFAULT_)?INDEX(_URL)?|npm_config_(@.+:)?registry)$/i;
const FETCHES = /\b(uvx?|pipx|np[mx]|pnp[mx]|yarn|bunx?)\b/;
const MAX_NAMED = 20;

export interface Inheritance {
  readonly inherited: Record<string, string>;
  readonly withheld: string[];
}

/** Splits the host's environment into what a server gets, and the secrets that nothing asks for on its behalf. */
export function inheritanceOf(
  server: { name: string; scope: Scope; definition: ServerDefinition },
  env: Readonly<Record<string, string | undefined>>,
  more: InheritEnv | undefined,
): Inheritance {
  const { name, scope, definition } = server;
  const inherited = inheritedEnv(env);
  const isOwn = scope !== "project";
  // A user's own helper is there to fetch credentials, and no model talks to it.
  if (definition.inheritEnv === true || more === true || (isOwn && definition.type !== "stdio"))
    return { inherited, withheld: [] };

  const secrets = Object.keys(inherited).filter(
    (variable) => isSecretVariable(variable, inherited[variable] as string) && !PROXY.test(variable),
  );
  if (secrets.length === 0) return { inherited, withheld: [] };
  const asked = mergeEnv(Object.fromEntries([...variablesNamedBy(definition)].map((name) => [name, ""])));
  const globs = [...(definition.inheritEnv || []), ...(more || [])];
  if (isOwn) globs.push(`${name.replace(/[^A-Za-z\d]+/g, "_")}_*`);
  if (definition.type === "stdio" && FETCHES.test([definition.command, ...definition.args].join(" ")))
    for (const variable of secrets) if (INDEX.test(variable)) asked[variable] = "";
  const withheld = secrets.filter(
    (variable) =>
      !Object.hasOwn(asked, variable) &&
      !globs.some((glob) => matchesPattern(glob.toUpperCase(), variable.toUpperCase())),
  );
  for (const variable of withheld) delete inherited[variable];
  return { inherited, withheld: withheld.sort() };
}

/** The inherited variables as which a program may act. Terminals' per-session keys name nobody. */
export function inheritedCredentials(...[server, env, more]: Parameters<typeof inheritanceOf>): string[][] {
  const names = Object.keys(env).filter(
    (name) => isSecretName(name) && !/SESSION_(KEY|ID)|_IPC_|^ITERM/i.test(name),
  );
  const credentials = Object.fromEntries(names.map((name) => [name, env[name]]));
  return Object.entries(inheritanceOf(server, credentials, more).inherited).sort();
}

/** Those in `${…}`, and bare words too: `docker run -e NAME` and `sh -c 'run $NAME'` read the variable themselves. */
function variablesNamedBy(definition: ServerDefinition): Set<string> {
  if (definition.type !== "stdio") return namesInCommand(definition.headersHelper ?? "");
  const referred = definitionReferences(definition).flatMap(({ kind, name }) => (kind === "env" ? name : []));
  return new Set([...referred, ...namesInCommand(definition.args.join(" "))]);
}

/** For a failure's hint: which variables the server did not get, and how to pass one. */
export function describeWithheld({ withheld }: { withheld: readonly string[] }): string | undefined {
  if (withheld.length === 0) return undefined;
  const more = withheld.length > MAX_NAMED ? ` and ${withheld.length - MAX_NAMED} more` : "";
  const names = printable(withheld.slice(0, MAX_NAMED).join(", "));
  return `Withheld from it as secrets: ${names}${more}. To pass one, add "inheritEnv": ["NAME"] to its entry or policy.`;
}
