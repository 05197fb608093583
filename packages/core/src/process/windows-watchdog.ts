// Windows has no process groups. It ends the children of a Node process with it, but not theirs, and behind a
// shim such as `npx.cmd` the server is one of those. They are found by their parent's id, which outlasts the parent.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { findProgram, systemProgram } from "./programs.js";

const LIST_WITH_DATES =
  "Get-CimInstance Win32_Process | ForEach-Object { '{0} {1} {2}' -f $_.ParentProcessId, $_.ProcessId, $_.CreationDate.ToFileTimeUtc() }";

/**
 * Its arguments are a command that prints each process as PARENT ID FILETIME. Each line that it reads lists the
 * running trees, as ID:STARTED; when the pipe closes, it ends them. Ids are used again, so a process that is
 * older than its supposed parent, or than the tree, is someone else's. So is one under a root's id from later on.
 */
export const TREE_SCRIPT = `
const CLOCK_MS = 50;
let input = "";
process.stdin.on("error", () => {}).on("data", (text) => { input += text; }).on("close", () => {
  const roots = (input.split("\\n").at(-2) ?? "").match(/\\d+:\\d+/g);
  if (!roots) return;
  const closed = Date.now();
  const options = { windowsHide: true, stdio: ["ignore", "pipe", "ignore"], timeout: 30000 };
  const lister = require("node:child_process").spawn(process.argv[1], process.argv.slice(2), options);
  let listed = "";
  lister.stdout.on("data", (text) => { listed += text; });
  lister.on("exit", () => setTimeout(() => {
    const all = [...listed.replaceAll("\\0", "").matchAll(/^(\\d+) +(\\d+)(?: (\\d+))?/gm)].map(([, parent, id, time]) =>
      ({ parent, id, made: time ? time / 1e4 - 11644473600000 : closed }));
    const doomed = new Set();
    for (const [root, started] of roots.map((root) => root.split(":")))
      for (const each of all)
        if ([each.id, each.parent].includes(root) && each.made >= started - CLOCK_MS && each.made <= closed) doomed.add(each);
    for (const { id, made } of doomed) for (const each of all) if (each.parent === id && each.made >= made) doomed.add(each);
    for (const { id } of doomed) try { process.kill(Number(id), "SIGKILL"); } catch {}
    lister.stdout.destroy();
  }, 100));
});`;

/** Starts that script. A host that is not Node itself needs one on PATH. */
export function spawnWindowsWatchdog(): ChildProcess | undefined {
  const node = /\\node\.exe$/i.test(process.execPath)
    ? process.execPath
    : findProgram("node.exe", process.env);
  if (!node) return undefined;
  // Wine has no PowerShell, and keeps no dates.
  const lister = process.env.WINECONFIGDIR
    ? [systemProgram("wbem\\wmic.exe"), "process", "get", "ParentProcessId,ProcessId"]
    : [systemProgram("WindowsPowerShell\\v1.0\\powershell.exe"), "-NoProfile", "-Command", LIST_WITH_DATES];
  return spawn(node, ["-e", TREE_SCRIPT, "--", ...lister], {
    // A folder that a process is in cannot be deleted. Node adds the variables that Windows needs.
    cwd: systemProgram(""),
    env: {},
    detached: true,
    windowsHide: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
}

const KILL_TIMEOUT_MS = 10_000;

/** Ends a running child and all below it. Never rejects, and never waits for long. */
export async function killWindowsTree(child: ChildProcess, startedAt: number): Promise<void> {
  const words = ["/pid", `${child.pid}`, "/T", "/F"];
  const taskkill = () => spawn(systemProgram("taskkill.exe"), words, { windowsHide: true, stdio: "ignore" });
  if (await succeeds(taskkill)) return;
  // A company's policy may forbid `taskkill`.
  await succeeds(() => {
    const watchdog = spawnWindowsWatchdog();
    watchdog?.stdin?.on("error", () => {}).end(`${child.pid}:${startedAt}\n`);
    return watchdog;
  });
  child.kill("SIGKILL");
}

async function succeeds(start: () => ChildProcess | undefined): Promise<boolean> {
  let program: ChildProcess | undefined;
  try {
    program = start();
    if (!program) return false;
    const [code] = await once(program, "exit", { signal: AbortSignal.timeout(KILL_TIMEOUT_MS) });
    return code === 0;
  } catch {
    program?.on("error", () => {}).unref();
    return false;
  }
}
