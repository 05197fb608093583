import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import {
  type Host,
  isInside,
  printable,
  quietly,
  resolveHost,
  sha256,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import type { ProcessGroup } from "@mcpyard/core/process";
import { type Command, parsePackageRequest, runnerOf, withItsSources } from "@mcpyard/programs";
import type { InstallOptions } from "@mcpyard/programs/install";
import { type Allowances, hostAllowances } from "./allowances.js";
import { findBubblewrap, startInside } from "./bubblewrap.js";
import type { Frozen } from "./frozen.js";
import { layOut, type View } from "./mounts.js";
import { locate, programPaths } from "./program.js";
import type { StartPlan } from "./start.js";
import { makeWritableCopy } from "./writable-copy.js";

/** What a confined command may reach. */
export interface ConfineOptions extends InstallOptions, Allowances {
  /** Holds what it may always write: its home folder, and its copy of a package. It is made if need be, and kept. */
  privateFolder: string;
  /** A folder that it may read, unless that holds the home folder. */
  project?: string | undefined;
  /** Whether a package begins with a copy of the data that it has kept beside its code under `npx`. */
  bringsData?: boolean | undefined;
  /** Paths that stay read-only even inside a writable folder. */
  frozen?: readonly Frozen[] | undefined;
  /** Gets the item of `net` that would have allowed a connection which was refused. */
  onRefusal?: ((host: string) => void) | undefined;
}

/** A command that is ready to start in its sandbox. */
export interface ConfinedCommand {
  /** For `startProcess`, in another process. */
  readonly plan: StartPlan;
  /** Allowed folders in which it cannot add, remove or rename anything, since a frozen path needs that. */
  readonly sealed: readonly string[];
  /** Starts it in a new sandbox, with pipes for its three streams. Its network lasts only while this process does. */
  start(): ProcessGroup;
  /** Call it if the program fails. A package that was installed for it is then checked before its next start. */
  doubt?: (() => void) | undefined;
}

/** Variables that would point a program at the user's folders, which it cannot see. */
const USERS_PLACES = /^(XDG_\w+_(HOME|DIR)|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|TMP|TEMP|OLDPWD)$/;

/**
 * Prepares a command to run confined. For `npx` or `uvx`, that installs the package first.
 * Throws `SANDBOX_UNAVAILABLE` where it cannot be confined: it never runs without the sandbox.
 */
export async function confine(command: Command, options: ConfineOptions): Promise<ConfinedCommand> {
  const host = resolveHost(options);
  findBubblewrap(host.env);
  if (!runnerOf(command.command)) return confineProgram(command, options, host, {});
  const request = parsePackageRequest(command.command, command.args);
  if (!request) {
    throw new YardError(
      "SANDBOX_UNAVAILABLE",
      `Under a sandbox, ${runnerOf(command.command)} runs only one package from a registry`,
      {
        hint: "Install it yourself, and make its program the command.",
      },
    );
  }
  const { bringDataFromNpx, inertProgram } = await import("@mcpyard/programs/install");
  const {
    file,
    folder,
    packageFolder,
    release = "",
    doubt,
  } = await inertProgram(withItsSources(request, command), {
    ...options,
    cwd: command.cwd,
    build: (place, signal) => runInstallScripts(place, { ...options, signal }, host),
  });
  const copy = join(options.privateFolder, "packages", sha256(release).slice(0, 16));
  if (packageFolder) {
    await makeWritableCopy(packageFolder, copy, async (draft) => {
      if (options.bringsData) await bringDataFromNpx(request, draft, options);
    });
  }
  const copies = packageFolder ? [[copy, packageFolder] as const] : [];
  const program = { ...command, command: file, args: request.args };
  return { ...confineProgram(program, options, host, { read: folder, copies }), doubt };
}

function confineProgram(
  command: Command,
  { read = [], write = [], net = [], frozen = [], privateFolder, project, onRefusal }: ConfineOptions,
  host: Host,
  installed: { read?: string | undefined; write?: string; copies?: View["copies"] },
): ConfinedCommand {
  const file = locate(command);
  if (!file) throw new YardError("COMMAND_NOT_FOUND", `"${printable(command.command)}" was not found`);
  if (!existsSync(command.cwd))
    throw new YardError("FOLDER_MISSING", `Its working folder ${printable(command.cwd)} does not exist`);
  const allowed = hostAllowances(net);
  const ownHome = join(privateFolder, "home");
  const { configFile, configDir, stateDir, dataDir, cacheDir } = yardPaths(host);
  const folders = [configDir, stateDir, dataDir, cacheDir];
  // Ours too, since a folder that is missing cannot be hidden, and the program might then make it.
  for (const folder of [ownHome, ...folders]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const home = quietly(() => realpathSync.native(host.home)) ?? host.home;
  const program = programPaths(file, command, home);
  const bundles = join(realpathSync.native(dataDir), "bundles");
  const isInBundle = (path: string) => existsSync(path) && isInside(bundles, realpathSync.native(path));
  const layout = layOut({
    cwd: command.cwd,
    home,
    read,
    write,
    project: project && existsSync(project) && !isInside(realpathSync.native(project), home) ? [project] : [],
    program,
    copies: installed.copies ?? [],
    hidden: [configFile, ...folders],
    frozen,
    own: {
      read: [process.execPath, ...[installed.read ?? []].flat(), ...program.filter(isInBundle)],
      write: [ownHome, ...[installed.write ?? []].flat()],
    },
  });
  const variables = Object.entries(command.env).filter(([name]) => !USERS_PLACES.test(name));
  const cell = {
    bubblewrap: findBubblewrap(host.env),
    ...layout,
    file,
    args: command.args,
    env: { ...Object.fromEntries(variables), HOME: ownHome, PWD: command.cwd },
    network: {
      allowed,
      env: Object.fromEntries(Object.entries(host.env).filter(([name]) => /_proxy$/i.test(name))),
    },
  };
  return { plan: { cell }, sealed: layout.sealed, start: () => startInside(cell, onRefusal) };
}

/** Install scripts get the server's hosts, and no file but the package's. One that fails is tried again at the next start. */
async function runInstallScripts(folder: string, options: ConfineOptions, host: Host): Promise<void> {
  const command = {
    command: "npm",
    args: ["rebuild", "--no-update-notifier"],
    cwd: folder,
    env: { PATH: host.env.PATH },
  };
  const { child, exited, stop } = confineProgram(
    command,
    { ...options, read: [], write: [], project: undefined },
    host,
    { write: folder },
  ).start();
  options.signal?.addEventListener("abort", () => void stop({ graceMs: 0 }), { once: true });
  child.stdin?.end();
  child.stdout?.resume();
  let said = "";
  child.stderr?.on("data", (chunk) => {
    said = `${said}${chunk}`.slice(-2_000);
  });
  const { code } = await exited;
  await stop();
  if (code !== 0)
    throw new YardError("PACKAGE_UNAVAILABLE", "A package's install script failed in the sandbox", {
      hint: said.trim(),
    });
}
