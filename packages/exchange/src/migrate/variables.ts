// Clients start a server whose variables are unset, where we would refuse. A migrated server must start as it did.
import { mapTemplates, type ServerDefinition, scriptIndex } from "@mcpyard/config";
import { type ClientName, clientFormat } from "@mcpyard/config/clients";
import { BUILTINS, escapeTemplate, type Host, ownValue, parseTemplate, type Reference } from "@mcpyard/core";

/** The entry as its client had it. */
interface Source {
  readonly client: ClientName;
  readonly raw: unknown;
  readonly filledByClient: Record<string, string>;
}

/** A definition that gives its server what the client did, whether or not its variables are set. */
export function withClientsVariables(
  definition: ServerDefinition,
  source: Source,
  host: Host,
): ServerDefinition {
  const { syntax, serverEnv } = clientFormat(source.client);
  const plain = syntax.leavesUnset ? withPlainDollars(definition, source.raw, host) : definition;
  return withDefaults(serverEnv === "named" ? withForwarded(plain, source.raw) : plain, source, host);
}

/** A script's `${file}`, or the end of `pa$word`, reached the server as text, since no such variable is set. */
function withPlainDollars(definition: ServerDefinition, raw: unknown, host: Host): ServerDefinition {
  const source = JSON.stringify(raw);
  return mapTemplates(definition, (text, [key]) =>
    key === "env" || key === "headers"
      ? text
      : text.replace(/(?<!\$)\$\{([a-z]\w*|[A-Z]\w*[a-z]\w*)\}/g, (written, name) => {
          if (host.env[name] !== undefined || isBuiltin(name)) return written;
          return source.includes(written) ? escapeTemplate(written) : `$${name}`;
        }),
  );
}

const isBuiltin = (name: string) => (BUILTINS as readonly string[]).includes(name);

/** A variable that the client forwards by name stays unset if it is, which many programs tell from empty. */
function withForwarded(definition: ServerDefinition, raw: unknown): ServerDefinition {
  if (definition.type !== "stdio") return definition;
  const listed = [(raw as { env_vars?: unknown }).env_vars].flat();
  const isForwarded = ([name, value]: [string, string]) => listed.includes(name) && value === `\${${name}}`;
  const pairs = Object.entries(definition.env);
  const inheritEnv = pairs.filter(isForwarded).map(([name]) => name);
  const env = Object.fromEntries(pairs.filter((pair) => !isForwarded(pair)));
  return inheritEnv.length > 0 ? { ...definition, env, inheritEnv } : definition;
}

function withDefaults(definition: ServerDefinition, { raw, filledByClient }: Source, host: Host) {
  const source = JSON.stringify(raw);

  function rewrite({ kind, name, fallback, written }: Reference, [key, index]: readonly string[]): string {
    const placeholder = ownValue(filledByClient, name);
    // Only a bridge is told the workspace.
    if (placeholder)
      return /^\$\{workspaceFolder\w*\}$/.test(placeholder) ? `\${${name}:-${placeholder}}` : written;
    if (kind !== "env" || fallback || name === "CLAUDE_PROJECT_DIR") return written;
    const orElse = (text: string) => `${written.slice(0, -1)}:-${text}}`;
    if (host.env[name] !== undefined) return key === "env" ? orElse("") : written;
    // We read a bare `$NAME` as a variable here, and it may be a password.
    const isBare = ["", "Bearer "].some((start) =>
      source.includes(`${JSON.stringify(index)}:"${start}$${name}"`),
    );
    if (key === "env" || key === "headers") return orElse(isBare ? `$${name}` : "");
    if (definition.type !== "stdio" || key !== "args" || Object.hasOwn(definition.env, name)) return written;
    const asText = `\${${name}}`;
    if (!source.includes(asText)) return orElse("");
    // In a script it is the shell's own, such as a loop's.
    return scriptIndex(definition) === Number(index)
      ? escapeTemplate(asText)
      : orElse(escapeTemplate(asText));
  }

  return mapTemplates(definition, (text, path) =>
    parseTemplate(text)
      .map((part) => (typeof part === "string" ? escapeTemplate(part) : rewrite(part, path)))
      .join(""),
  );
}
