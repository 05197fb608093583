import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { type Logger, silentLogger } from "./logger.js";

export type Env = Readonly<Record<string, string | undefined>>;

/** The surroundings that a library works in. */
export interface Host {
  readonly cwd: string;
  readonly env: Env;
  readonly home: string;
  readonly logger: Logger;
}

/** Each part defaults to this process's own, and the logger to silence. */
export type HostOptions = Partial<Host>;

export function resolveHost(options: HostOptions = {}): Host {
  const env = options.env ?? process.env;
  const homeVariable = process.platform === "win32" ? env.USERPROFILE : env.HOME;
  return {
    cwd: resolve(options.cwd ?? "."),
    env,
    home: options.home ?? (homeVariable || homedir()),
    logger: options.logger ?? silentLogger,
  };
}

/** An XDG base folder. A relative value is ignored: it would let a repository supply our files. */
export function xdgFolder(host: Host, variable: string, fallback: string): string {
  const value = host.env[variable];
  return value && isAbsolute(value) ? value : join(host.home, fallback);
}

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

export function yardPaths(host: Host): YardPaths {
  const folder = (variable: string, fallback: string) => join(xdgFolder(host, variable, fallback), "mcpyard");
  const configDir = folder("XDG_CONFIG_HOME", ".config");
  return {
    configDir,
    configFile: join(configDir, "config.json"),
    stateDir: folder("XDG_STATE_HOME", ".local/state"),
    dataDir: folder("XDG_DATA_HOME", ".local/share"),
    cacheDir: folder("XDG_CACHE_HOME", ".cache"),
  };
}

const OWN_SECRETS = /^MCPYARD_(TOKEN|CLIENT_SECRET)$/i;

/** What a child process inherits: everything but mcpyard's own secrets. */
export function inheritedEnv(env: Env): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).filter(
      (pair): pair is [string, string] => pair[1] !== undefined && !OWN_SECRETS.test(pair[0]),
    ),
  );
}
