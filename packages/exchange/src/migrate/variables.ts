// Clients start a server whose variables are unset, where we would refuse. A migrated server must start as it did.
import { mapTemplates, type ServerDefinition, scriptIndex } from "@mcpyard/config";
import { type ClientName, clientFormat, type Loss } from "@mcpyard/config/clients";
import {
  BUILTINS,
  escapeTemplate,
  type Host,
  LITERAL_DOLLAR,
  ownValue,
  parseTemplate,
  type Reference,
} from "@mcpyard/core";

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
  const lenient = withDefaults(
    serverEnv === "named" ? withForwarded(plain, source.raw) : plain,
    source,
    host,
  );
  // Where a reference has become text, the `$` before it is plain too, so that a password is found whole.
  return mapTemplates(lenient, (text, [key]) =>
    key === "env" || key === "headers"
      ? text
      : text
          .split(LITERAL_DOLLAR)
          .reduce((all, next) => all + (/^\$?\{/.test(next) ? LITERAL_DOLLAR : "$") + next),
  );
}

/** The values that stay text, though their author may have meant a variable. They may be passwords, so none is quoted. */
export function notesOnBareNames(definition: ServerDefinition): Loss[] {
  const notes: Loss[] = [];
  const reason = "it is passed as text, as it was; for a variable, write ${NAME} in place of $NAME";
  mapTemplates(definition, (text, path) => {
    if (/^\w/.test(text.split(LITERAL_DOLLAR)[1] ?? "")) notes.push({ path: path.join("."), reason });
    return text;
  });
  return notes;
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

function withDefaults(definition: ServerDefinition, { client, raw, filledByClient }: Source, host: Host) {
  const source = JSON.stringify(raw);
  const { pattern } = clientFormat(client).syntax;
  const readsBareNames = pattern !== undefined && "$NAME".search(pattern) === 0;

  function rewrite(
    { kind, name, fallback, written }: Reference,
    [key, index]: readonly string[],
    text: string,
  ): string {
    const placeholder = ownValue(filledByClient, name);
    // Only a bridge is told the workspace.
    if (placeholder)
      return /^\$\{workspaceFolder\w*\}$/.test(placeholder) ? `\${${name}:-${placeholder}}` : written;
    // We read a whole `$NAME` as a variable, where most clients pass it as text. It may be a password.
    const isBare =
      (key === "env" || key === "headers") &&
      text.replace(/^\w+ /, "") === written &&
      source.includes(JSON.stringify({ [`${index}`]: text.replace(written, () => `$${name}`) }).slice(1, -1));
    if (isBare && !readsBareNames) return LITERAL_DOLLAR + name;
    if (kind !== "env" || fallback || name === "CLAUDE_PROJECT_DIR") return written;
    const orElse = (other: string) => `${written.slice(0, -1)}:-${other}}`;
    if (host.env[name] !== undefined) return key === "env" ? orElse("") : written;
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
      .map((part) => (typeof part === "string" ? escapeTemplate(part) : rewrite(part, path, text)))
      .join(""),
  );
}
