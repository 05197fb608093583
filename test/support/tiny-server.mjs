import { fileURLToPath } from "node:url";

const program = fileURLToPath(new URL("./tiny-server-program.mjs", import.meta.url));

/**
 * The entry of a server that follows `script`: `{ tools, stderr, stdout, exitCode, silent, refuseListing }`.
 * Calling this again changes what the same entry does at its next start. Its tools answer with its pid.
 */
export function tinyServer(box, label, script = {}) {
  return { command: process.execPath, args: [program, box.write(`~/${label}.json`, script)] };
}

/** The pid of each start of that server so far. */
export function startsOf(box, label) {
  const log = `~/${label}.json.starts`;
  return box.exists(log) ? box.read(log).trim().split("\n").map(Number) : [];
}
