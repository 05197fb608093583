import { spawn } from "node:child_process";
import { type Host, inheritedEnv, YardError } from "@mcpyard/core";
import { withoutMarks } from "@mcpyard/core/process";

/** Some openers stay until the viewer closes. One that has not failed by now has worked. */
const WAIT_MS = 1_500;

/** Runs the opener with no shell. What it starts belongs to the user, and outlives this process. */
export function runOpener(
  [command = "", ...args]: readonly string[],
  target: string,
  host: Host,
): Promise<void> {
  return new Promise((resolve, reject) => {
    // Not in the working folder, where Windows would look for the program first.
    const options = { cwd: host.home, env: withoutMarks(inheritedEnv(host.env)), detached: true };
    const child = spawn(command, [...args, target], { ...options, stdio: "ignore" });
    const timer = setTimeout(resolve, WAIT_MS);
    const finish = (problem?: string, cause?: Error) => {
      clearTimeout(timer);
      const hint = "It needs a desktop session, and an application for this kind of target.";
      if (problem) reject(new YardError("OPENER_FAILED", `${command} ${problem}`, { cause, hint }));
      else resolve();
    };
    child.on("error", (error) => finish(`could not be started (${error.message})`, error));
    child.on("exit", (code, signal) =>
      finish(code === 0 ? undefined : `failed with ${signal ?? `status ${code}`}`),
    );
    child.unref();
  });
}
