import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "@mcpyard/testing";
import { loadServers } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { filesBelow, livedInHome, MORE_WRITES, STATE, WRITE_ENV, WRITES } from "./lived-in.mjs";
import { fullBut, onSpoiledDisk } from "./spoiled-disk.mjs";

const isStored = (path) => /\.json$/.test(path) && !/\.lock\/|\.cache\/|\.local\/share\//.test(path);

/** With `first` done, and the steps between two kills. One write takes more than three, so every state of a file is met. */
const KILLS = [
  ...WRITES.map((command) => [command, [], 1]),
  ...Object.entries(MORE_WRITES).map(([command, first]) => [command, first, 3]),
];

test.each(KILLS)(
  "SIGKILL at any step of `%s` leaves each file whole and nothing locked",
  async (command, first, stride) => {
    const [box, backup] = [await livedInHome(first), sandbox().path("backup")];
    cpSync(box.root, backup, { recursive: true });
    const before = filesBelow(box.root);
    const run = (env) => box.run(command.split(" "), { env: { ...WRITE_ENV, ...env }, input: "value" });
    expect(await run()).toMatchObject({ code: 0 });
    const after = filesBelow(box.root);

    let step = 1;
    for (; ; step += stride) {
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
      if (again.code !== 0) expect(again.stderr).toMatch(/already|no (server|token|secret) named/i);
    }
    expect(step).toBeGreaterThan(5);
  },
);

test.each([
  ["a full disk", fullBut(0), "no space left"],
  ["a read-only home", 'mount -o remount,bind,ro "$ROOT"', "read-only"],
])(
  "on %s, every write fails clearly and changes nothing, and servers still work",
  async (_, spoil, cause) => {
    const box = await livedInHome(["secret set OLD", "pin approved"]);
    const writes = [...WRITES, ...Object.keys(MORE_WRITES), "sandbox fs", "migrate --yes"];
    // The cache of compiled code is to be on that disk too.
    box.env.MCPYARD_CODE_CACHE_DIR = "";
    for (const folder of ["~/.cache", `${STATE}/log`])
      rmSync(box.path(folder), { recursive: true, force: true });
    const reads = {
      list: "waiting",
      "tools fs": "read_text_file",
      "call approved read_text_file path=a.txt": "still here",
    };
    const { results, files } = await onSpoiledDisk(box, spoil, [...writes, ...Object.keys(reads)]);
    for (const [index, { code, output }] of results.slice(0, writes.length).entries()) {
      expect([code, output], writes[index]).toEqual([1, expect.stringContaining(cause)]);
      expect(output).not.toMatch(/^\s+at /m);
    }
    expect(results.slice(writes.length)).toEqual(
      Object.values(reads).map((text) => ({ code: 0, output: expect.stringContaining(text) })),
    );
    // These can be made on a full disk, though nothing can be written to them.
    const mayBeEmpty = /mcpyard\/(log\/00000001.jsonl|config-has-rules)$/;
    const rest = Object.entries(files).filter(([path, text]) => !(text === "" && mayBeEmpty.test(path)));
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

test.each([
  ["tokens.json", "token remove old"],
  ["secrets.json", "secret set NEW"],
  ["credentials.json", "secret set NEW"],
  ["sign-ins.json", "add new http://127.0.0.1:1/other --client-id id --client-secret"],
  ["switches.json", "disable fs"],
  ["pins.json", "pin fs"],
  ["reconnects.json", "reconnect fs"],
  ["exports.json", "export cursor --gateway --write"],
  ["migrations.json", "migrate --yes"],
])("when only %s is damaged, `%s` names it and keeps it", async (name, command) => {
  const box = await livedInHome();
  const file = box.write(`${STATE}/${name}`, '{"version":1,"cut sh', { mode: 0o600 });
  const { code, stdout, stderr } = await box.run(command.split(" "), { env: WRITE_ENV, input: "value" });
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(file)]);
  expect(box.read(file)).toBe('{"version":1,"cut sh');
});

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
