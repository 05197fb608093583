import { spawnSync } from "node:child_process";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type Env, printable, quietly, YardError } from "@mcpyard/core";
import {
  descendantsOf,
  findProgram,
  type ProcessGroup,
  type StopOptions,
  spawnGroup,
} from "@mcpyard/core/process";
import { withoutInherited } from "./descriptors.js";
import type { Layout } from "./mounts.js";
import { type GateOptions, NetworkGate } from "./network/gate.js";
import { OPENER, PRELOAD_FILE, PROXY_PORT, SCRATCH } from "./network/inside.js";
import { holdPlaceholders } from "./placeholders.js";
import { watchForReplacement } from "./replacements.js";

/** Its one privilege is to open low ports, in a network that holds nothing else. */
const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--as-pid-1", "--hostname", "sandbox"],
  ...["--cap-drop", "ALL", "--cap-add", "CAP_NET_BIND_SERVICE"],
];

const [CHANNEL_FD, OPTIONS_FD] = [3, 4];

/**
 * The program starts only once the opener has ended, and never holds its channel to us. Each of `carriers` is a
 * variable that holds `NAME=VALUE`. The shell stays as the first process, so all others end when the program does.
 */
function sequenceWith(carriers: string[]): string {
  const restoring = [
    "/usr/bin/env",
    ...carriers.map((name) => `-u ${name}`),
    ...carriers.map((name) => `"$${name}"`),
  ];
  const opener = `/usr/bin/env -i NODE_CHANNEL_FD=${CHANNEL_FD} "$1" -e "$2" $3 </dev/null >&2`;
  return `${opener} && shift 3 && exec ${CHANNEL_FD}>&- && ${carriers.length > 0 ? restoring.join(" ") : ""} "$@"; exit $?`;
}

/** Variables that would steer that shell, or that it would drop. They are carried past it under another name. */
const TROUBLES_SHELL = /^(LD_|BASH|SHELLOPTS$|GCONV_PATH$|PS4$|IFS$|\d)|\W/;

const PROXY_VARIABLE = /^(https?|all|no|ftp)_proxy$/i;

function unavailable(reason: string, hint: string): YardError {
  return new YardError("SANDBOX_UNAVAILABLE", `No sandbox can be made: ${reason}`, { hint });
}

/** Throws `SANDBOX_UNAVAILABLE`. */
export function findBubblewrap(env: Env): string {
  if (process.platform !== "linux") throw unavailable("it needs Linux", "On Windows, it works inside WSL 2.");
  // A relative folder on PATH would let a repository supply the sandbox.
  const PATH = (env.PATH ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && !folder.includes("/node_modules/"));
  const found = findProgram("bwrap", { PATH: PATH.join(":") });
  if (found) return found;
  throw unavailable("bubblewrap is not installed", "Install your system's bubblewrap package.");
}

/** Makes an empty sandbox, to learn whether this machine lets the user. Throws `SANDBOX_UNAVAILABLE`. */
export function assertCanConfine(env: Env): void {
  const trial = [...ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "/bin/sh", "-c", ":"];
  const { status, stderr } = spawnSync(findBubblewrap(env), trial, {
    env: {},
    encoding: "utf8",
    timeout: 10_000,
  });
  if (status === 0) return;
  throw unavailable(
    printable(stderr?.trim() || "bubblewrap failed"),
    "It needs user namespaces. Ubuntu 24.04 allows them to bubblewrap only with an AppArmor profile, and most containers do not allow them.",
  );
}

export interface Cell extends Layout {
  readonly bubblewrap: string;
  readonly file: string;
  readonly args: readonly string[];
  readonly env: Env;
  readonly network: Omit<GateOptions, "onRefusal">;
}

/** Starts a program inside a new sandbox, with pipes for its three streams. */
export function startInside(
  { bubblewrap, mounts, placeholders, guarded, file, args, env, network }: Cell,
  onRefusal: GateOptions["onRefusal"],
): ProcessGroup {
  const gate = new NetworkGate({ ...network, onRefusal });
  const variables = Object.entries(withNetwork(env)).filter(
    (pair): pair is [string, string] => pair[1] !== undefined,
  );
  const late = variables.filter(([name]) => TROUBLES_SHELL.test(name));
  const carriers = late.map((_, index) => `SANDBOX_CARRIED_${index}`);
  const options = [
    ...ISOLATION,
    ...mounts,
    ...["--unsetenv", "NODE_CHANNEL_FD", "--unsetenv", "NODE_CHANNEL_SERIALIZATION_MODE"],
    ...variables.flatMap(([name, value]) => (TROUBLES_SHELL.test(name) ? [] : ["--setenv", name, value])),
    ...late.flatMap((pair, index) => ["--setenv", carriers[index] as string, pair.join("=")]),
  ];
  // It would end an option early, and the rest would be read as options of bubblewrap's own.
  if (options.some((option) => option.includes("\0")))
    throw new YardError("OPTION_INVALID", "A variable or a path holds a NUL character");
  const sequence = [
    "/bin/sh",
    "-c",
    sequenceWith(carriers),
    "sandbox",
    process.execPath,
    OPENER,
    gate.ports.join(" "),
    file,
    ...args,
  ];
  const release = holdPlaceholders(placeholders);
  const unwatch = watchForReplacement(guarded, (path) => {
    const { pid, stderr } = group.child;
    stderr?.push(`The sandbox was stopped, since ${path} was replaced and must be protected anew\n`);
    for (const inside of pid ? descendantsOf(pid) : []) quietly(() => process.kill(inside, "SIGKILL"));
  });
  // Bubblewrap itself is not confined, so it gets none of the program's variables. They hold secrets, and go by a pipe.
  const group = spawnGroup(bubblewrap, ["--args", `${OPTIONS_FD}`, ...sequence], {
    cwd: "/",
    env: {},
    stdio: withoutInherited(["pipe", "pipe", "pipe", "ipc", "pipe"]),
  });
  const pipe = group.child.stdio?.[OPTIONS_FD] as Writable | undefined;
  pipe?.on("error", () => {}).write(`${options.join("\0")}\0`, () => pipe.destroy());
  // Bubblewrap does nothing until this pipe is closed, which must not wait for whatever our caller does next.
  if (pipe?.writableLength === 0) pipe.destroy();
  void group.exited
    .then(unwatch)
    .then(() => group.stop())
    .then(release);
  gate.attach(group.child);
  let stopping: Promise<void> | undefined;
  return { ...group, stop: (how) => (stopping ??= stopFromInside(group, how)) };
}

/** If bubblewrap ended first, its child would be an orphan, which looks alive until some init gets round to it. */
async function stopFromInside(
  { child, exited, stop }: ProcessGroup,
  { graceMs = 500, killAfterMs = 1_000 }: StopOptions = {},
) {
  child.stdin?.end();
  for (const [ms, signal] of [[graceMs, "SIGTERM"], [killAfterMs, "SIGKILL"], [killAfterMs]] as const) {
    const hasExited = await Promise.race([exited, sleep(ms, false, { ref: false })]);
    if (hasExited || !child.pid || !signal) break;
    for (const pid of descendantsOf(child.pid)) quietly(() => process.kill(pid, signal));
  }
  await stop({ graceMs: 0, killAfterMs: 0 });
}

function withNetwork(env: Env): Env {
  const proxy = `http://127.0.0.1:${PROXY_PORT}`;
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !PROXY_VARIABLE.test(name))),
    ...{ HTTP_PROXY: proxy, http_proxy: proxy, HTTPS_PROXY: proxy, https_proxy: proxy },
    NODE_OPTIONS: `--require=${PRELOAD_FILE} ${env.NODE_OPTIONS ?? ""}`.trim(),
    TMPDIR: `${SCRATCH}/tmp`,
  };
}
