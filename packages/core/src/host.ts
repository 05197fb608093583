import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { type App, MCPYARD } from "./app.js";
import { type Env, mergeEnv } from "./env.js";
import { YardError } from "./errors.js";
import { type Logger, silentLogger } from "./logger.js";

/** The surroundings that a library works in. */
export interface Host {
  readonly cwd: string;
  readonly env: Env;
  readonly home: string;
  readonly logger: Logger;
  readonly app: App;
}

/** Each part defaults to this process's own, the logger to silence, and the app to mcpyard. */
export type HostOptions = Partial<Host>;

/** Fills in the defaults. Throws `OPTION_INVALID` if the app's name cannot name a folder. */
export function resolveHost(options: HostOptions = {}): Host {
  const { env: given = process.env, app = MCPYARD } = options;
  const env = process.platform === "win32" && given !== process.env ? mergeEnv(given) : given;
  if (!/^[A-Za-z\d][\w.-]{0,63}$/.test(app.name ?? "")) {
    throw new YardError(
      "OPTION_INVALID",
      'An app\'s name also names its folders: use letters, digits, "-", "_" and "."',
    );
  }
  return {
    cwd: resolve(options.cwd ?? "."),
    env,
    home: options.home ?? homeOf(env),
    logger: options.logger ?? silentLogger,
    app,
  };
}

function homeOf(env: Env): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

/** False where a program has chosen a `home` other than its environment's, as for each of its users. */
export function isOwnHome({ home, env }: Host): boolean {
  return resolve(home) === resolve(homeOf(env));
}

/**
 * An XDG base folder. A relative value is ignored: it would let a repository supply our files. So is
 * the process's own value under another home, which would put every home's files in one place.
 */
export function xdgFolder(host: Host, variable: string, fallback: string, ...below: string[]): string {
  const value = host.env[variable];
  const applies = value && isAbsolute(value) && (isOwnHome(host) || value !== process.env[variable]);
  return applies ? join(value, ...below) : join(host.home, fallback, ...below);
}

/** Where an app keeps its files. */
export interface YardPaths {
  readonly configDir: string;
  readonly configFile: string;
  /** Decisions and credentials. */
  readonly stateDir: string;
  /** Installed bundles. */
  readonly dataDir: string;
  /** Anything that is safe to delete. */
  readonly cacheDir: string;
}

/** The app's folders in that home, by the XDG conventions. */
export function yardPaths(host: Host): YardPaths {
  const folder = (variable: string, fallback: string, ...below: string[]) =>
    xdgFolder(host, variable, fallback, host.app.name, ...below);
  // Most callers want one, and so many `join`s would wake the optimizing compiler in a command that is about to end.
  return {
    get configDir() {
      return folder("XDG_CONFIG_HOME", ".config");
    },
    get configFile() {
      return folder("XDG_CONFIG_HOME", ".config", "config.json");
    },
    get stateDir() {
      return folder("XDG_STATE_HOME", ".local/state");
    },
    get dataDir() {
      return folder("XDG_DATA_HOME", ".local/share");
    },
    get cacheDir() {
      return folder("XDG_CACHE_HOME", ".cache");
    },
  };
}

/** The record of sign-ins. Without it there are none, and the code that reads them need not be loaded. */
export function signInsFile(host: Host): string {
  return join(yardPaths(host).stateDir, "sign-ins.json");
}

/** What has been migrated. Until it exists, nothing has, and the code that reads it need not be loaded. */
export function migrationsFile(host: Host): string {
  return join(yardPaths(host).stateDir, "migrations.json");
}

const OWN_SECRETS = /^MCPYARD_(TOKEN|CLIENT_SECRET)$/i;

/** What a child process inherits: everything but mcpyard's own secrets. */
export function inheritedEnv(env: Env): Record<string, string> {
  const inherited = mergeEnv(env);
  for (const name of Object.keys(inherited)) if (OWN_SECRETS.test(name)) delete inherited[name];
  return inherited;
}
