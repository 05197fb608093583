import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";

/** Whether a process runs. One that has ended and only awaits its parent does not. */
export function isRunning(pid) {
  if (process.platform !== "linux")
    return /^\s*[^Z\s]/.test(`${spawnSync("ps", ["-o", "stat=", "-p", `${pid}`]).stdout}`);
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** A loopback port that was free a moment ago, for programs that cannot pick their own. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** `[command, args]` that run a program in a new network namespace, which has only loopback. */
export function loopbackOnly(command, args) {
  const namespaces = process.getuid() === 0 ? "-n" : "-rn";
  return ["unshare", [namespaces, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", command, ...args]];
}

/**
 * For `test.runIf`, so that `npm test` passes with Node alone. CI sets MCPYARD_TEST_NO_SKIPS, and a
 * missing program then fails its test.
 */
export function hasPrograms(...names) {
  const isFound = (name) =>
    process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, name)));
  return Boolean(process.env.MCPYARD_TEST_NO_SKIPS) || (process.platform === "linux" && names.every(isFound));
}
