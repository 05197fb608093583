import { basename, resolve, sep } from "node:path";
import {
  expandHome,
  fillTemplate,
  type Host,
  type HostOptions,
  inheritedEnv,
  ownValue,
  parseTemplate,
  type Reference,
  readTextFile,
  resolveHost,
  YardError,
} from "@mcpyard/core";
import { createRedactor, literalSecrets, type Redactor } from "@mcpyard/core/secrets";
import { isWebUrl } from "../entry/definition.js";
import type { Scope } from "../entry/entry.js";
import type { RemoteDefinition, ServerDefinition } from "../entry/schema.js";
import { definitionReferences, leftToProgram, mapTemplates, namesInCommand } from "./references.js";

/** What resolving needs to know. An `ApprovedServer` is one. */
export interface Resolvable {
  readonly name: string;
  readonly scope: Scope;
  readonly definition: ServerDefinition;
  /** Where it runs unless it sets `cwd`. */
  readonly folder: string;
  readonly projectRoot: string;
}

/** A server with its variables filled in. It holds secrets: never store or show it. */
export interface ResolvedServer {
  /** Headers that came out empty are left out. */
  readonly definition: ServerDefinition;
  readonly cwd: string;
  /** The whole environment of the server's process, or of its `headersHelper`. */
  readonly env: Record<string, string>;
  /** Masks this server's secrets in any text. */
  readonly redactor: Redactor;
}

/** The credential-store key of the value that `${secret:ID}` stands for. */
export function secretKey(id: string): string {
  return `secret:${id}`;
}

/** Expands a server's variables. Throws `VARIABLE_UNSET`, naming each, or `ENTRY_INVALID`. */
export async function resolveServer(server: Resolvable, options: HostOptions = {}): Promise<ResolvedServer> {
  const host = resolveHost(options);
  const builtins = {
    workspaceFolder: server.projectRoot,
    workspaceFolderBasename: basename(server.projectRoot),
    userHome: host.home,
    pathSeparator: sep,
    "/": sep,
  };
  const stored = await storedSecrets(server, host);
  const claudeVariables = { CLAUDE_PROJECT_DIR: server.projectRoot };
  const named: Record<string, string> = {};
  function lookUp({ kind, name }: Reference): string | undefined {
    if (kind === "builtin") return ownValue(builtins, name);
    if (kind !== "env") return kind === "secret" ? stored.get(name) : undefined;
    const value = ownValue(host.env, name) ?? ownValue(claudeVariables, name);
    if (value !== undefined) named[name] = value;
    return value;
  }

  const unset: Reference[] = [];
  const definition = mapTemplates(server.definition, (text, path) =>
    fillTemplate(
      parseTemplate(text),
      (reference) => lookUp(reference) ?? leftToProgram(server.definition, path, reference),
      (reference) => unset.push(reference),
    ),
  );
  if (unset.length > 0) throw unsetError(server.name, unset);

  const cwd = resolve(server.folder, expandHome(definition.cwd ?? ".", host.home));
  const inherited = { ...claudeVariables, ...inheritedEnv(host.env) };
  let env: Record<string, string>;
  if (definition.type === "stdio") {
    definition.command = expandHome(definition.command, host.home);
    const file = definition.envFile && resolve(server.folder, expandHome(definition.envFile, host.home));
    definition.env = { ...(file ? await readEnvFile(server.name, file) : {}), ...definition.env };
    env = { ...inherited, ...definition.env };
  } else {
    checkRemote(server.name, definition);
    definition.headersHelper &&= definition.headersHelper.replace(/\$\{env:/g, "${");
    const { workspaceFolder, userHome } = builtins;
    // A helper that was written for Claude Code asks which server it is for.
    const asked = { CLAUDE_CODE_MCP_SERVER_NAME: server.name, CLAUDE_CODE_MCP_SERVER_URL: definition.url };
    env = { ...helperEnv(server.scope, definition, inherited), ...asked, workspaceFolder, userHome };
  }
  const redactor = createRedactor(definition, { ...inherited, ...named });
  redactor.add(...stored.values());
  return { definition, cwd, env, redactor };
}

/** A repository or another tool's file must not be able to ask for what the user stored. */
async function storedSecrets(server: Resolvable, host: Host): Promise<Map<string, string>> {
  const secrets = new Map<string, string>();
  if (server.scope !== "user" && server.scope !== "local") return secrets;
  for (const { kind, name } of definitionReferences(server.definition)) {
    if (kind !== "secret") continue;
    const { openCredentialStore } = await import("@mcpyard/core/credentials");
    const value = await openCredentialStore(host).get(secretKey(name));
    if (value !== undefined) secrets.set(name, value);
  }
  return secrets;
}

function unsetError(server: string, unset: Reference[]): YardError {
  const names = [...new Set(unset.map(({ kind, name, written }) => (kind === "env" ? name : written)))];
  const hints = {
    env: `Set it in the environment, or give a default as \${${names[0]}:-value}.`,
    secret: "Stored secrets are for bundles in user or local scope; install the bundle again to store it.",
    foreign: "Only another client can fill that in; replace it with an environment variable, as ${NAME}.",
    builtin: undefined,
  };
  const verb = names.length === 1 ? "is" : "are";
  return new YardError("VARIABLE_UNSET", `"${server}" needs ${names.join(", ")}, which ${verb} not set`, {
    hint: unset[0] && hints[unset[0].kind],
  });
}

async function readEnvFile(server: string, file: string): Promise<Record<string, string>> {
  const text = readTextFile(file);
  // Node 20's own `parseEnv` misreads a line of spaces.
  if (text !== undefined) return (await import("dotenv")).parse(text);
  throw new YardError("ENV_FILE_MISSING", `"${server}" needs its envFile ${file}, which does not exist`, {
    hint: 'Create the file, or remove "envFile" from the entry.',
  });
}

function checkRemote(server: string, definition: RemoteDefinition): void {
  const invalid = (reason: string) => new YardError("ENTRY_INVALID", `"${server}": ${reason}`);
  definition.url = definition.url.trim();
  if (!isWebUrl(definition.url))
    throw invalid('"url" is not an http:// or https:// address once its variables are filled in');
  for (const [name, untrimmed] of Object.entries(definition.headers)) {
    const value = untrimmed.trim();
    if (value === "") delete definition.headers[name];
    else definition.headers[name] = value;
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw invalid(`"${name}" is not a valid header name`);
    if (/[^\t\x20-\x7e\x80-\xff]/.test(value))
      throw invalid(`the header "${name}" holds a line break or a character that HTTP cannot carry`);
  }
}

function helperEnv(
  scope: Scope,
  { headersHelper = "" }: RemoteDefinition,
  inherited: Record<string, string>,
) {
  if (scope !== "project") return inherited;
  const asked = namesInCommand(headersHelper);
  // Wider than the masker's test: withholding too much costs only naming the variable.
  const isSensitive = (name: string, value: string) =>
    /token|secret|passw|key|auth/i.test(name) || literalSecrets({ env: { [name]: value } }).length > 0;
  return Object.fromEntries(
    Object.entries(inherited).filter(([name, value]) => asked.has(name) || !isSensitive(name, value)),
  );
}
