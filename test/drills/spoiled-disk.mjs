import { cpSync } from "node:fs";
import { cliPath, sandbox, startProcess } from "@mcpyard/testing";
import { expect } from "vitest";
import { filesBelow, WRITE_ENV } from "./lived-in.mjs";

/** A `spoil` that leaves this many KiB free. */
export const fullBut = (kib) =>
  `cat /dev/zero > "$ROOT/filler" 2>/dev/null || true; truncate -s -${kib}K "$ROOT/filler"`;

/** Among the commands, it frees this many KiB of a full disk. */
export const makeRoom = (kib = 8192) => `-${kib}K`;

/** Runs each command in a mount namespace, after `spoil` has made the disk unfit. The files there are copied out at the end. */
export async function onSpoiledDisk(box, spoil, commands) {
  const copy = sandbox().path("copy");
  cpSync(box.root, copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  const script = `set -e; mount -t tmpfs -o size=16m tmpfs "$ROOT"; cp -a "$COPY/." "$ROOT"; cd "$ROOT/project"; ${spoil}; set +e
    for command; do case $command in -*K) truncate -s $command "$ROOT/filler";; *) echo value | node "$CLI" $command 2>&1; esac; echo "<exit $?>"; done; rm -f "$ROOT/filler"; cp -a "$ROOT/." "$COPY"`;
  const env = {
    ...box.env,
    MCPYARD_CLIENT_SECRET: WRITE_ENV.MCPYARD_CLIENT_SECRET,
    ROOT: box.root,
    COPY: copy,
    CLI: cliPath,
  };
  const { stdout, stderr } = await startProcess("unshare", ["-rm", "sh", "-c", script, "sh", ...commands], {
    env,
    input: "",
  }).done;
  const results = Array.from(stdout.matchAll(/(.*?)<exit (\d+)>\n/gs), ([, output, code]) => ({
    output,
    code: Number(code),
  }));
  expect(results, stderr).toHaveLength(commands.length);
  return { results, files: filesBelow(copy) };
}
