// npm's settings come from flags, variables and four files. So npm is asked, and again once any of those changes.

import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Env, type Host, quietly, readTextFile, sha256 } from "@mcpyard/core";
import { findProgram } from "@mcpyard/core/process";
import { runInstaller } from "../installer.js";
import type { Command, PackageRequest } from "../request.js";
import { optionArguments } from "../request.js";
import { foldersUp } from "../version.js";
import { keepAnswer, placeOn } from "./store.js";

/** The variables that npm reads, and those that `npx` sets for its program. */
const OF_NPM = /^(npm_.*|HOME|PATH|PREFIX|DESTDIR|INIT_CWD|NODE|NODE_OPTIONS|COLOR|EDITOR)$/i;
const ANSWER_MS = 60_000;
const PRINT_VARIABLES = `"$NODE" -p '"\\n" + JSON.stringify(process.env)'`;

/** How npm sees one folder. */
export interface NpmView {
  /** The `npm` that belongs to the command's `npx`. */
  readonly npm: string;
  /** What `npx` adds to a program's environment. */
  readonly variables: Record<string, string>;
  /** `registry`, and each `@scope:registry`. */
  readonly registries: Record<string, string>;
  readonly cache: string;
  readonly userconfig: string;
  readonly globalconfig: string;
  /** Whether the user has `npx` refuse to install, or start its programs through a shell of their choice. */
  readonly isCustomised: boolean;
}

/** `undefined` unless the command is npm's own `npx`. A version manager's shim may choose another Node each time. */
export async function npmView(
  command: Command,
  request: PackageRequest,
  host: Host,
  signal: AbortSignal | undefined,
): Promise<NpmView | undefined> {
  const { cwd, env } = command;
  const [npx, node] = [command.command, "node"].map((name) => {
    const file = name.includes("/") ? resolve(cwd, name) : findProgram(name, env);
    return file && quietly(() => realpathSync.native(resolve(cwd, file)));
  });
  if (!node || !npx?.endsWith("/bin/npx-cli.js")) return undefined;
  const given = Object.entries(env).filter(([name]) => OF_NPM.test(name));
  const programs = [npx, node].map((file) => [file, statSync(file).ctimeMs]);
  const file = placeOn("answers", "npm", [cwd, programs, request.options, given.sort()], host);
  const stamp = (view: NpmView) => stampOf(view, command);
  const known = quietly(() => JSON.parse(readTextFile(file) ?? ""));
  if (quietly(() => known.stamp === stamp(known.view))) return known.view;
  const view = await askNpm(join(dirname(npx), "npm-cli.js"), command, request, signal);
  await keepAnswer(file, JSON.stringify({ view, stamp: stamp(view) }), host);
  return view;
}

/** Neither question needs the network. */
async function askNpm(
  npm: string,
  { cwd, env }: Command,
  request: PackageRequest,
  signal: AbortSignal | undefined,
): Promise<NpmView> {
  const flags = [...optionArguments(request.options), "--no-update-notifier"];
  const limited = AbortSignal.any([...(signal ? [signal] : []), AbortSignal.timeout(ANSWER_MS)]);
  const ask = (...args: string[]) =>
    runInstaller(request, [...args, ...flags], { cwd, env, signal: limited, npm });
  const [listed, printed] = await Promise.all([
    ask("config", "list", "--json"),
    ask("exec", "--call", PRINT_VARIABLES),
  ]);
  const settings = JSON.parse(listed);
  const { npm_config_call, npm_config_update_notifier, ...seen }: Record<string, string> = JSON.parse(
    printed.trimEnd().split("\n").at(-1) as string,
  );
  return {
    npm,
    variables: pick(seen, (name, value) => OF_NPM.test(name) && value !== env[name]),
    registries: pick(settings, (name) => /^(@.+:)?registry$/.test(name)),
    cache: settings.cache,
    userconfig: settings.userconfig,
    globalconfig: settings.globalconfig,
    isCustomised: settings.yes === false || Boolean(settings["script-shell"]),
  };
}

function pick(from: Record<string, string>, test: (name: string, value: string) => boolean) {
  return Object.fromEntries(Object.entries(from).filter((pair) => test(...pair)));
}

/** Changes with whatever in the file system, or in a variable that a file names, could change the view. */
function stampOf({ userconfig, globalconfig, variables }: NpmView, { cwd, env }: Command): string {
  const folders = [...foldersUp(cwd), variables.npm_config_local_prefix ?? cwd];
  const files = folders.flatMap((folder) => [join(folder, ".npmrc"), join(folder, "package.json")]);
  const texts = [userconfig, globalconfig, ...files].map((file) => withValues(readTextFile(file), env));
  return sha256(JSON.stringify([texts, folders.map((folder) => existsSync(join(folder, "node_modules")))]));
}

function withValues(text: string | undefined, env: Env): string | undefined {
  return text?.replace(/\$\{([^${}?]+)\??\}/g, (reference, name) => `${reference}=${env[name]}`);
}
