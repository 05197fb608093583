import { spawn } from "node:child_process";
import { YardError } from "../errors.js";
import { type Host, inheritedEnv } from "../host.js";
import { withoutMarks } from "./marks.js";

/** Some openers stay until the viewer closes. One that has not failed by now has worked. */
const WAIT_MS = 1_500;

/** The command that hands its next argument to the system's default application. */
function defaultOpener(platform: NodeJS.Platform): [string, ...string[]] {
  // `start` would need cmd.exe, which reads "&" in a URL as the start of another command.
  if (platform === "win32") return ["rundll32.exe", "url.dll,FileProtocolHandler"];
  return [platform === "darwin" ? "open" : "xdg-open"];
}

/** Opens a checked URL or path, with no shell. What starts belongs to the user, and outlives this process. */
export function openForUser(
  target: string,
  host: Host,
  opener: readonly string[] = defaultOpener(process.platform),
): Promise<void> {
  const [command = "", ...args] = opener;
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
