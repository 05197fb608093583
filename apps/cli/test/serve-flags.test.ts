import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cliPath, createSandbox, hasPrograms, loopbackOnly, repoRoot, startProcess } from "@mcpyard/testing";
import { handshake, message, openStream, rpc } from "@mcpyard/testing/mcp-requests";
import { announcedUrl, startOnHttp } from "@mcpyard/testing/serving";
import { afterAll, expect, onTestFinished, test } from "vitest";

const box = createSandbox();
afterAll(() => box.dispose());

const HTTP = ["--transport", "http", "--listen", "127.0.0.1:0"];
const TOOL = { name: "t", inputSchema: { type: "object" }, url: "http://127.0.0.1:1/" };

test.each([
  [["serve", "--transport", "http"], "needs --listen"],
  [["serve", "--listen", "127.0.0.1:7777"], "--listen needs --transport http"],
  [["serve", "--no-auth"], "--no-auth needs --transport http"],
  [["serve", "--transport", "http", "--listen", "nowhere"], "not an address"],
  [["serve", ...HTTP, "--token", "abc"], "unknown option"],
  [["skills", "--skill-dir", '{"path":"a"}'], "Not a valid folder"],
  [["passthrough"], "Define a tool"],
  [["passthrough", "--tool", JSON.stringify(TOOL), "--timeout-seconds", "soon"], "The timeout must be"],
])("%j is wrong usage", async (args, reason) => {
  expect(await box.run(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(reason) });
});

test.each([
  [["serve", ...HTTP, "--token-file", "missing"], { MCPYARD_TOKEN: "unused" }, "does not exist"],
  [["serve", ...HTTP, "--token-file", box.write("blank", " \n"), "--no-auth"], {}, "is blank"],
  [["serve", ...HTTP], { MCPYARD_TOKEN: "" }, "set but blank"],
  [["passthrough", "--tool", JSON.stringify({ ...TOOL, headers: { A: "b" } }), ...HTTP], {}, "umask 077"],
])("%j with %j refuses to start", async (args, env, reason) => {
  expect(await box.run(args, { env })).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
});

test("the token file is trimmed, and wins over the variable", async () => {
  box.write("~/token", "\uFEFF from-file\r\n");
  const env = { MCPYARD_TOKEN: "from-env" };
  const { url, output } = await startOnHttp(box, ["serve", "--token-file", "~/token"], { env });
  const statusWith = async (token) =>
    (await rpc(url, "legacy", "ping", {}, { headers: { authorization: `Bearer ${token}` } })).status;
  expect([await statusWith("from-file"), await statusWith("from-env")]).toEqual([200, 401]);
  expect(output.stderr).not.toMatch(/warning|from-/);

  const second = await box.run(["serve", "--transport", "http", "--listen", new URL(url).host]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("the port is in use") });
});

test.runIf(hasPrograms("unshare", "ip"))(
  "an address beyond loopback needs --allow-remote, and a token or --no-auth",
  async () => {
    function start(...flags) {
      const args = [cliPath, "serve", "--transport", "http", "--listen", "0.0.0.0:7777", ...flags];
      const running = startProcess(...loopbackOnly(process.execPath, args), { env: box.env });
      onTestFinished(() => running.child.kill("SIGKILL"));
      return running;
    }
    expect(await start("--no-auth").done).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/other machines.*--allow-remote/s),
    });
    expect(await start("--allow-remote").done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("needs a token"),
    });
    expect(await announcedUrl(start("--allow-remote", "--no-auth"))).toBe("http://0.0.0.0:7777/mcp");
  },
);

test.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s ends the streams and the process cleanly", async (signal) => {
  const { url, child, done } = await startOnHttp(box, ["skills"]);
  const stream = await openStream(url);
  child.kill(signal);
  expect(await stream.ended).toBe("ended");
  expect(await done).toMatchObject({ code: 0, signal: null });
});

test("on stdio, stdout carries only answers, and no HTTP server code is loaded", async () => {
  const spy = `
    const fs = require("node:fs"), vm = require("node:vm"), chunks = [];
    vm.Script = class extends vm.Script {
      constructor(source, options) { super(source, options); chunks.push(options.filename); }
    };
    process.on("exit", () => fs.writeFileSync("loaded.json", JSON.stringify([chunks, process.moduleLoadList])));`;
  const env = { NODE_OPTIONS: `--require ${box.write("spy.cjs", spy)}` };
  function loaded() {
    const [chunks, builtins] = JSON.parse(box.read("loaded.json"));
    const code = chunks.map((chunk) => readFileSync(chunk, "utf8")).join("");
    return [
      builtins.includes("NativeModule _http_server"),
      code.includes("/healthz"),
      code.includes("This MCP handler has been closed"),
    ];
  }
  const requests = [
    message("legacy", "initialize", handshake()),
    message("legacy", "tools/call", { name: "list_skills" }, { id: 2 }),
  ];
  const input = requests.map((request) => `${JSON.stringify(request)}\n`).join("");
  const { stdout, stderr, code } = await box.run(["skills"], { input, env });
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
  ).toEqual([1, 2]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("no such folder")]);
  expect(loaded()).toEqual([false, false, false]);

  const onHttp = await startOnHttp(box, ["skills"], { env });
  onHttp.child.kill();
  await onHttp.done;
  expect(loaded()).toEqual([true, true, true]);
});

test("a build without HTTP still parses the flag, and says how to get it", async () => {
  const node = (...args) => startProcess(process.execPath, args, { env: box.env, input: "" }).done;
  expect(
    (await node(join(repoRoot, "scripts/bundle-cli.mjs"), "--without-http", "--out", box.path("lean"))).code,
  ).toBe(0);
  const { code, stderr } = await node(box.path("lean/mcpyard.cjs"), "mcp", "skills", ...HTTP);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(
      /built without the `http` feature, so `--transport http` cannot serve.*Rebuild.*on by default/s,
    ),
  ]);
  expect((await node(box.path("lean/mcpyard.cjs"), "serve")).code).toBe(0);
});
