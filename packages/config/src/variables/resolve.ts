import { basename, isAbsolute, resolve, sep } from "node:path";
import {
  expandHome,
  fillTemplate,
  type Host,
  type HostOptions,
  mergeEnv,
  ownValue,
  parseTemplate,
  type Reference,
  readTextFile,
  resolveHost,
  sha256,
  YardError,
} from "@mcpyard/core";
import { createRedactor, type Redactor } from "@mcpyard/core/secrets";
import { isWebUrl } from "../entry/definition.js";
import type { InheritEnv, RemoteDefinition, ServerDefinition, StdioDefinition } from "../entry/schema.js";
import { realOrAsIs } from "../project.js";
import { inheritanceOf, inheritedCredentials } from "./environment.js";
import { leftToProgram, mapTemplates } from "./references.js";
import type { Resolvable } from "./resolvable.js";
import { LOADS_CODE } from "./runners.js";
import { commandStart, placeOf, remoteStart } from "./start.js";
import { isBundleSecret, secretValue, storedSecretsOf } from "./stored.js";

/** What an entry's variables are filled in from. */
export interface ResolveOptions extends HostOptions {
  /** More secret-looking variables to pass, besides those of the entry's own `inheritEnv`. */
  inheritEnv?: InheritEnv | undefined;
}

/** A server with its variables filled in, and no more. It holds secrets: never store or show it. */
export interface FilledServer {
  /** A digest of what it runs, where, and as whom. */
  identity(): string;
  /** Works out the rest, which only a start needs. */
  resolve(): ResolvedServer;
}

/** A server that is ready to start. It holds secrets: never store or show it. */
export interface ResolvedServer extends Pick<FilledServer, "identity"> {
  /** Headers that came out empty are left out. */
  readonly definition: ServerDefinition;
  /** With the variables filled in, but before the changes that keep a folder's code out. Judge a command line by this. */
  readonly asked: ServerDefinition;
  readonly cwd: string;
  /** The whole environment of the server's process, or of its `headersHelper`. */
  readonly env: Record<string, string>;
  /** The secret-looking variables of the host's environment that are not in `env`. */
  readonly withheld: readonly string[];
  /** Masks this server's secrets in any text. */
  readonly redactor: Redactor;
}

/** Expands a server's variables. Throws `VARIABLE_UNSET`, naming each, or `ENTRY_INVALID`. */
export async function resolveServer(
  server: Resolvable,
  options: ResolveOptions = {},
): Promise<ResolvedServer> {
  return (await fillServer(server, options)).resolve();
}

/** The first half of `resolveServer`, which is enough to find what is cached of a server. */
export async function fillServer(server: Resolvable, options: ResolveOptions = {}): Promise<FilledServer> {
  const host = resolveHost(options);
  const builtins = {
    workspaceFolder: server.projectRoot,
    workspaceFolderBasename: basename(server.projectRoot),
    userHome: host.home,
    pathSeparator: sep,
    "/": sep,
  };
  const stored = new Map<string, string>();
  for (const secret of storedSecretsOf(server, host)) {
    const value = await secretValue(secret, host);
    // Or a default would silently stand in for it.
    if (value === undefined) throw unreadableError(server.name, secret.name);
    stored.set(secret.name, value);
  }
  const claudeVariables = { CLAUDE_PROJECT_DIR: server.projectRoot };
  const named: Record<string, string> = {};
  function lookUp({ kind, name }: Reference): string | undefined {
    if (kind === "builtin") return ownValue(builtins, name);
    if (kind !== "env") return kind === "secret" ? stored.get(name) : undefined;
    const given = ownValue(host.env, name);
    const value = given || (stored.get(name) ?? given ?? ownValue(claudeVariables, name));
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
  if (definition.type === "stdio") await fillCommand(server, definition, host);
  else checkRemote(server.name, definition);

  function identity(): string {
    const credentials =
      definition.type === "stdio" ? inheritedCredentials(server, host.env, options.inheritEnv) : [];
    // The same words start other code for a visitor, and a script takes a variable as a value, not as its text.
    const { projectRoot, isVisitor = false, definition: written } = server;
    return sha256(JSON.stringify([projectRoot, cwd, isVisitor, written, definition, credentials]));
  }

  function resolveRest(): ResolvedServer {
    const inheritance = inheritanceOf(server, host.env, options.inheritEnv);
    const inherited = mergeEnv(claudeVariables, inheritance.inherited, searchRules());
    const place = placeOf(server, definition, cwd, host);
    const { own, ...start } =
      definition.type === "stdio"
        ? commandStart(server, definition, place, lookUp)
        : remoteStart(server, definition, place, host);
    const env = mergeEnv(inherited, own);
    const redactor = createRedactor(start.asked, { ...inherited, ...named });
    redactor.add(...stored.values());
    const withheld = inheritance.withheld.filter((name) => !Object.hasOwn(env, name));
    return { ...start, env, withheld, redactor, identity };
  }

  return { identity, resolve: resolveRest };
}

async function fillCommand(server: Resolvable, definition: StdioDefinition, host: Host): Promise<void> {
  definition.command = expandHome(definition.command, host.home);
  if (!definition.envFile) return;
  const path = expandHome(definition.envFile, host.home);
  const variables = Object.entries(await readEnvFile(server.name, resolve(server.folder, path)));
  const mayBeStrangers =
    server.isVisitor && !isAbsolute(path) && realOrAsIs(server.folder) !== realOrAsIs(host.home);
  const allowed = variables.filter(([name]) => !(mayBeStrangers && LOADS_CODE.test(name)));
  definition.env = { ...mergeEnv(Object.fromEntries(allowed), definition.env) };
}

/** Or on Windows, the `node` in a shim such as `npx.cmd` would be a repository's `node.cmd`. */
function searchRules(): Record<string, string> {
  return process.platform === "win32" ? { NoDefaultCurrentDirectoryInExePath: "1" } : {};
}

function unreadableError(server: string, secret: string): YardError {
  const remedy = isBundleSecret(secret) ? "install the bundle again" : "store it";
  return new YardError("VARIABLE_UNSET", `"${server}" needs \${secret:${secret}}, which is not set`, {
    hint: `If the keychain holds it, that is locked or out of reach, as over SSH. Unlock it, or ${remedy}.`,
  });
}

function unsetError(server: string, unset: Reference[]): YardError {
  const names = [...new Set(unset.map(({ kind, name, written }) => (kind === "env" ? name : written)))];
  const hints = {
    env: `Set it in the environment, store a secret of that name, or give a default as \${${names[0]}:-value}.`,
    secret: isBundleSecret(unset[0]?.name ?? "")
      ? "A bundle's secrets are for user or local scope; install the bundle again to store it."
      : "Store a secret of that name.",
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
