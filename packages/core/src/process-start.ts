import { readFileSync } from "node:fs";

/** Linux counts a process's start in hundredths of a second. */
const TICK_MS = 10;

/**
 * When the process with this id began, in milliseconds since 1970. It is `Infinity` for one that has
 * exited and awaits its parent, and `undefined` where the system does not say.
 */
export function processStart(pid: number): number | undefined {
  try {
    const start = process.platform === "linux" ? fromProc(pid) : Date.parse(fromProgram(pid).trim());
    return Number.isNaN(start) ? undefined : start;
  } catch {
    return undefined;
  }
}

function fromProc(pid: number): number {
  const read = (id: number | "self") => {
    const stat = readFileSync(`/proc/${id}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? Number.POSITIVE_INFINITY : Number(fields[19]);
  };
  // Measured from our own start, since a container may be told another boot time than the kernel's.
  return performance.timeOrigin + (read(pid) - read("self")) * TICK_MS;
}

function fromProgram(pid: number): string {
  const { execFileSync } = process.getBuiltinModule("node:child_process");
  const options = { encoding: "utf8", stdio: "pipe", timeout: 5_000, windowsHide: true } as const;
  if (process.platform !== "win32") {
    const env = { LC_ALL: "C", TZ: "UTC" };
    return `${execFileSync("/bin/ps", ["-o", "lstart=", "-p", `${pid}`], { ...options, env }).trim()} UTC`;
  }
  const shell = `${process.env.SystemRoot}\\System32\\WindowsPowerShell\\v1.0\\powershell.exe`;
  const script = `(Get-Process -Id ${pid}).StartTime.ToString('o')`;
  return execFileSync(shell, ["-NoProfile", "-Command", script], options);
}
