// A full disk, and damaged records, for a package that is installed to start directly or in a sandbox.
import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "@mcpyard/testing";
import { describe, expect, test } from "vitest";
import { canConfine } from "./confined.mjs";
import { mockRegistry, program } from "./fixtures/registry.mjs";
import { fullBut, makeRoom, onSpoiledDisk } from "./spoiled-disk.mjs";

const CALL = "call tiny built";
const WHOLE = { code: 0, output: expect.stringMatching(/whole$/) };
const NO_ROOM = { code: 1, output: expect.stringMatching(/error: "tiny".*no space left/s) };
const CONFINED = { tiny: { sandbox: {} } };

/** Its tool is answered by its last and largest file, of 400 KiB. */
const files = {
  "main.cjs": '#!/usr/bin/env node\nrequire("./z.cjs")',
  "z.cjs": `${" ".repeat(400 * 1024)}${program("").replace("#!", "//")}`,
  built: "whole",
};

async function userOfTiny(version, policy) {
  const registry = await mockRegistry(sandbox());
  registry.publish("1.0.0", "", undefined, { files });
  const box = sandbox();
  box.write("~/.npmrc", `registry=${registry.url}\nupdate-notifier=false\nfetch-retries=0`);
  const tiny = { command: "npx", args: ["-y", registry.name + version] };
  box.write(box.userConfig, { mcpServers: { tiny }, policy });
  return box;
}

test("an install on a full disk says so, and is done again once there is room", async () => {
  const box = await userOfTiny("@1.0.0");
  const { results } = await onSpoiledDisk(box, fullBut(100), [CALL, makeRoom(), CALL]);
  expect([results[0], results[2]]).toEqual([NO_ROOM, WHOLE]);
});

test("files that npm could not write whole are never taken for the package", async () => {
  const box = await userOfTiny("@1.0.0");
  // As on a disk that is full for a moment. npm only warns of it, and succeeds.
  const preload = box.write(
    "../full.cjs",
    `const fs = require("fs"), { open } = fs;
    fs.open = (path, ...rest) => /z\\.cjs$/.test(path) ? (fs.writeFileSync(path, ""), open("/dev/full", "w", rest.at(-1))) : open(path, ...rest);`,
  );
  const first = await box.run(CALL.split(" "), { env: { NODE_OPTIONS: `--require=${preload}` } });
  expect(await box.run(CALL.split(" "))).toMatchObject({ code: 0, stdout: "whole" });
  expect(first).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/could not write all.*no space left/),
  });
});

describe.runIf(canConfine)("a confined package", () => {
  test("says so with no room for itself or its writable copy, and starts once there is room", async () => {
    const box = await userOfTiny("@1.0.0", CONFINED);
    const { results } = await onSpoiledDisk(box, fullBut(0), [CALL, makeRoom(700), CALL, makeRoom(), CALL]);
    expect([results[0], results[2], results[4]]).toEqual([NO_ROOM, NO_ROOM, WHOLE]);
  });

  test("keeps its version when the record of it is damaged, or cannot be renewed", async () => {
    const box = await userOfTiny("", CONFINED);
    await box.run(CALL.split(" "));
    const answers = box.path("~/.cache/mcpyard/answers");
    const record = join(answers, readdirSync(answers)[0]);
    for (const text of ["1.0", "1.0.0\r\n", Buffer.from([0xff, 0])]) {
      box.write(record, text);
      expect(await box.run(CALL.split(" ")), `${text}`).toMatchObject({ code: 0, stderr: "" });
    }
    utimesSync(record, 0, 0);
    // npm's own cache has room elsewhere.
    box.env.npm_config_cache = sandbox().path("npm");
    expect((await onSpoiledDisk(box, fullBut(0), [CALL])).results).toEqual([WHOLE]);
  });

  test("leaves no empty file in a project that has no room for a blank", async () => {
    const box = sandbox();
    const tiny = { command: "true" };
    box.write(box.userConfig, { mcpServers: { tiny }, policy: { tiny: { sandbox: { write: ["."] } } } });
    const { results, files } = await onSpoiledDisk(box, fullBut(0), [CALL]);
    expect(results).toEqual([NO_ROOM]);
    expect(Object.keys(files).filter((path) => path.startsWith("project/"))).toEqual([]);
  });
});
