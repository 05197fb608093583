// How programs are found, given their arguments, and ended.
import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import { connect, isRunning, STUB, stub, until, windowsBox } from "./box.mjs";

/** A server that adds `code` to the stub. */
const serverWith = (box, code) =>
  box.write("~/server.mjs", `${code}\nprocess.argv.length = 2;\nawait import("${pathToFileURL(STUB)}");`);

function stubbornBehindShim(t) {
  const box = windowsBox(t);
  // It ignores the end of its input, and leaves a file if nothing ends it.
  const code = 'import fs from "node:fs"; setTimeout(() => fs.writeFileSync("outlived", ""), 60_000);';
  box.shim(join(box.bin, "stubborn.cmd"), serverWith(box, code));
  box.configure({ s: { command: "stubborn" } });
  return box;
}

export function endings() {
  it("a server behind a shim ends with a gateway that is killed", async (t) => {
    const box = stubbornBehindShim(t);
    const gateway = box.start(["gateway"]);
    const pid = await (await connect(gateway))("s__pid");
    assert.ok(isRunning(pid));
    gateway.child.kill("SIGKILL");
    await until(() => !isRunning(pid), "the server ended");
    assert.ok(!box.exists("outlived"));
  });

  // Wine's own `taskkill` knows no /T.
  it("a command ends such a server, and itself, when taskkill fails", async (t) => {
    const box = stubbornBehindShim(t);
    const pid = await box.ok("call s pid");
    await until(() => !isRunning(pid), "the server ended");
    assert.ok(!box.exists("outlived"));
  });
}

export function programs() {
  it("a repository's program never stands in for an installed or a missing one", async (t) => {
    const box = windowsBox(t);
    for (const name of ["notes.cmd", "node.cmd", "absent.cmd"]) box.write(name, "@echo x> planted\r\n");
    box.shim(join(box.bin, "notes.CMD"), STUB);
    box.configure({ shim: { command: "Notes" }, node: stub(), absent: { command: "absent" } });
    const { stdout, stderr } = await box.run(["tools"]);
    assert.match(stdout, /shim[\s\S]*echo/);
    assert.match(stdout, /node[\s\S]*echo/);
    assert.match(stderr, /^error: "absent"/);
    assert.ok(!box.exists("planted"));
  });

  it("a value reaches the program behind `cmd /c` as it is, and is never run", async (t) => {
    const box = windowsBox(t);
    const server = serverWith(box, "process.env.ARGS = JSON.stringify(process.argv.slice(2));");
    box.shim(join(box.bin, "notes.cmd"), server);
    const env = { ONE: "a&echo>planted", TWO: "two words\\", NONE: "" };
    box.configure({
      words: { command: "cmd", args: ["/c", "notes", "--key=${ONE}", "${TWO}", "in ${ONE}", "x${NONE:-}"] },
      script: { command: "cmd.exe", args: ["/d", "/c", "cd . && notes ${ONE} ${workspaceFolder}"] },
      runner: { command: "cmd", args: ["/c", "node", "${userHome}\\server.mjs", "${ONE}"] },
    });
    const call = await connect(box.start(["gateway"], { env }));
    const argsOf = async (name) => JSON.parse(await call(`${name}__env`, { name: "ARGS" }));
    assert.deepEqual(await argsOf("words"), [`--key=${env.ONE}`, env.TWO, `in ${env.ONE}`, "x"]);
    assert.deepEqual(await argsOf("script"), [env.ONE, box.cwd]);
    assert.deepEqual(await argsOf("runner"), [env.ONE]);
    assert.ok(!box.exists("planted"));
  });

  it("the switches of cmd are not taken for a server's folders", async (t) => {
    const box = windowsBox(t);
    box.configure({ s: { command: "cmd", args: ["/d", "/c", "node", STUB] } });
    const { roots } = JSON.parse(await box.ok("call s roots"));
    assert.deepEqual(
      roots.map(({ uri }) => uri),
      [pathToFileURL(box.cwd).href],
    );
  });

  it("a confined server does not start", async (t) => {
    const box = windowsBox(t);
    box.configure({ s: stub({ pids: box.path("started") }) }, { policy: { s: { sandbox: {} } } });
    assert.match((await box.run(["call", "s", "pid"])).stderr, /needs Linux/);
    assert.ok(!box.exists("started"));
  });

  it("add refuses an option that could be the server's, since PowerShell may have removed --", async (t) => {
    const { code, stderr } = await windowsBox(t).run(["add", "s", "node", "s.js", "--transport", "stdio"]);
    assert.equal(code, 2);
    assert.match(stderr, /--transport could be for mcpyard or for the server/);
  });
}
