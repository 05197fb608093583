import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cliPath, sandbox, startProcess } from "@mcpyard/testing";
import { loadServers } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { filesBelow, livedInHome, STATE, WRITE_ENV, WRITES } from "./lived-in.mjs";

const isStored = (path) => /\.json$/.test(path) && !/\.lock\/|\.cache\/|\.local\/share\//.test(path);

test.each(WRITES)(
  "SIGKILL at any step of `%s` leaves each file whole and nothing locked",
  async (command) => {
    const [box, backup] = [await livedInHome(), sandbox().path("backup")];
    cpSync(box.root, backup, { recursive: true });
    const before = filesBelow(box.root);
    const run = (env) => box.run(command.split(" "), { env: { ...WRITE_ENV, ...env } });
    expect(await run()).toMatchObject({ code: 0 });
    const after = filesBelow(box.root);

    let step = 1;
    for (; ; step++) {
      rmSync(box.root, { recursive: true });
      cpSync(backup, box.root, { recursive: true });
      const killed = await run({
        KILL_AT_STEP: `${step}`,
        NODE_OPTIONS: `--require ${join(import.meta.dirname, "kill-at-step.cjs")}`,
      });
      if (killed.signal !== "SIGKILL") break;
      const now = filesBelow(box.root);
      for (const path of Object.keys({ ...before, ...now }).filter(isStored)) {
        // Some changes hold a random id, so the length stands in for the new text.
        expect(
          now[path] === before[path] || now[path]?.length === after[path]?.length,
          `step ${step}: ${path}`,
        ).toBe(true);
      }
      expect(loadServers(box.host).problems).toEqual([]);
      // The change may have landed already, which is all that may stop a second try.
      const again = await run();
      if (again.code !== 0) expect(again.stderr).toMatch(/already|No server named/);
    }
    expect(step).toBeGreaterThan(5);
  },
);

/** Runs each command in a mount namespace, after `spoil` has made the disk unfit. The files there are copied out at the end. */
async function onSpoiledDisk(box, spoil, commands) {
  const copy = sandbox().path("copy");
  cpSync(box.root, copy, { recursive: true });
  const script = `set -e; mount -t tmpfs -o size=1m tmpfs "$ROOT"; cp -a "$COPY/." "$ROOT"; cd "$ROOT/project"; ${spoil}; set +e
    for command; do node "$CLI" $command 2>&1; echo "<exit $?>"; done; cp -a "$ROOT/." "$COPY"`;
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

test.each([
  ["a full disk", 'cat /dev/zero > "$ROOT/filler" 2>/dev/null || true', "no space left"],
  ["a read-only home", 'mount -o remount,bind,ro "$ROOT"', "read-only"],
])(
  "on %s, every write fails clearly and changes nothing, and servers still work",
  async (_, spoil, cause) => {
    const box = await livedInHome();
    // The cache of compiled code is to be on that disk too.
    box.env.MCPYARD_CODE_CACHE_DIR = "";
    rmSync(box.path("~/.cache"), { recursive: true, force: true });
    const reads = {
      list: "waiting",
      "tools fs": "read_text_file",
      "call approved read_text_file path=a.txt": "still here",
    };
    const { results, files } = await onSpoiledDisk(box, spoil, [...WRITES, ...Object.keys(reads)]);
    for (const [index, { code, output }] of results.slice(0, WRITES.length).entries()) {
      expect([code, output], WRITES[index]).toEqual([1, expect.stringContaining(cause)]);
      expect(output).not.toMatch(/^\s+at /m);
    }
    expect(results.slice(WRITES.length)).toEqual(
      Object.values(reads).map((text) => ({ code: 0, output: expect.stringContaining(text) })),
    );
    // These can be made on a full disk, though nothing can be written to them.
    const mayBeEmpty = /mcpyard\/(log\/00000001.jsonl|config-has-rules)$/;
    const rest = Object.entries(files).filter(
      ([path, text]) => path !== "filler" && !(text === "" && mayBeEmpty.test(path)),
    );
    expect(Object.fromEntries(rest)).toEqual(filesBelow(box.root));
  },
);

test.each(['{"version":1,"cut sh', '{"version":99,"future":true}'])(
  "state files that read %s shut the gate and are kept",
  async (text) => {
    const box = await livedInHome();
    const names = readdirSync(box.path(STATE));
    for (const name of names) box.write(`${STATE}/${name}`, text);
    const call = await box.run(["call", "approved", "read_text_file", "path=a.txt"]);
    expect(call).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("trust.json") });
    for (const command of WRITES)
      expect((await box.run(command.split(" "), { env: WRITE_ENV })).stderr).not.toMatch(/^\s+at /m);
    expect(names.map((name) => box.read(`${STATE}/${name}`))).toEqual(names.map(() => text));
  },
);

test.each(["", "/cut/sh", "\0\0\0\0"])(
  "a note of rules that reads %j is mended, and guards an emptied config",
  async (text) => {
    const box = sandbox();
    box.write(box.userConfig, { policy: { "*": { tools: { write_file: "deny" } } } });
    box.write(`${STATE}/config-has-rules`, text);
    expect(await box.run(["rules"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("write_file"),
    });
    box.write(box.userConfig, "");
    const { stdout, stderr } = await box.run(["rules"]);
    expect(stdout + stderr).toContain("is empty, and had rules before");
  },
);
