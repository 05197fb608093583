import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { packExtension, signMcpbFile } from "@anthropic-ai/mcpb";
import { cliPath, hasPrograms, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { bundleOf, manifestOf } from "@mcpyard/testing/bundles";
import { build } from "rolldown";
import { expect, test } from "vitest";

const BUNDLES = "~/.local/share/mcpyard/bundles";

/** Answers `initialize` and one tool, which tells its environment. It needs only the standard library. */
const PYTHON_SERVER = `#!/usr/bin/env python3
import json, os, sys
for line in sys.stdin:
    message = json.loads(line)
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "p", "version": "1"}},
        "tools/list": {"tools": [{"name": "key", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": os.environ.get("KEY", "unset")}]},
    }.get(message["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
`;
const user_config = { key: { type: "string", title: "API key", sensitive: true, required: true } };
const pythonBundle = (server) =>
  bundleOf(manifestOf({ user_config, server }), [["bin/server", PYTHON_SERVER, { mode: 0o100644 }]]);
const env = { KEY: "${user_config.key}" };

test.runIf(hasPrograms("openssl"))(
  "a published server in an officially packed bundle answers, unsigned and then signed",
  async () => {
    const box = sandbox();
    await build({
      input: join(repoRoot, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"),
      platform: "node",
      logLevel: "silent",
      output: { file: box.path("source/server.mjs") },
    });
    const dirs = {
      type: "directory",
      title: "Folders",
      description: "To serve",
      multiple: true,
      required: true,
    };
    const launch = { args: ["${__dirname}/server.mjs", "${user_config.dirs}"] };
    box.write(
      "source/manifest.json",
      manifestOf({ user_config: { dirs }, launch, server: { entry_point: "server.mjs" } }),
    );
    const [file, note] = [box.path("demo.mcpb"), box.write("~/notes/a.txt", "from the bundle")];
    expect(await packExtension({ extensionPath: box.path("source"), outputPath: file, silent: true })).toBe(
      true,
    );
    const call = async () => (await box.run(["call", "demo", "read_text_file", `path=${note}`])).stdout;

    expect(await box.run(["add-mcpb", file, "--set", "dirs=~/notes"])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Signature none.*Runs +node \S+server.mjs \S+notes/s),
    });
    expect(await call()).toContain("from the bundle");

    const certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem";
    execFileSync("openssl", certificate.split(" "), { cwd: box.cwd, stdio: "ignore" });
    signMcpbFile(file, box.path("cert.pem"), box.path("key.pem"));
    expect(await box.run(["add-mcpb", file])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Upgraded"),
      stderr: expect.stringContaining("present, but not checked"),
    });
    expect(await call()).toContain("from the bundle");
  },
);

test.runIf(hasPrograms("python3")).each([
  ["python", { command: "python", args: ["bin/server"], env }],
  ["binary", { command: "bin/server", env }],
])("a %s bundle with no execute bits starts, and gets its stored secret", async (type, mcp_config) => {
  const box = sandbox();
  box.write("b.mcpb", await pythonBundle({ type, entry_point: "bin/server", mcp_config }));
  const added = await box.run(["add-mcpb", "b.mcpb", "--set-env", "key=K"], { env: { K: "marker-1" } });
  expect(added.stdout + added.stderr + box.read(box.userConfig)).not.toContain("marker");
  expect((await box.run(["call", "demo", "key"])).stdout.trim()).toBe("marker-1");
});

test.runIf(hasPrograms("script"))(
  "a missing setting is asked for on a terminal, unseen, and refused elsewhere",
  async () => {
    const box = sandbox();
    box.write("b.mcpb", await pythonBundle());
    expect(await box.run(["add-mcpb", "b.mcpb"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--set key="),
    });
    const command = `'${process.execPath}' '${cliPath}' add-mcpb b.mcpb`;
    const terminal = startProcess("script", ["-qefc", command, "/dev/null"], box.host);
    await expect.poll(() => terminal.output.stdout).toContain("API key:");
    terminal.child.stdin.write("marker-2\n");
    expect(await terminal.done).toMatchObject({ code: 0, stdout: expect.not.stringContaining("marker") });
    expect(box.read("~/.local/state/mcpyard/credentials.json")).toContain("marker-2");
  },
);

test("a dry run installs nothing, and shows the manifest's text inertly", async () => {
  const box = sandbox();
  box.write("b.mcpb", await bundleOf(manifestOf({ description: "a\nRuns      \x1b[8mnothing" })));
  const { stdout } = await box.run(["add-mcpb", "b.mcpb", "--dry-run"]);
  expect(stdout.match(/^Runs/gm)).toHaveLength(1);
  expect(stdout).not.toContain("\x1b");
  expect([box.exists(BUNDLES), box.exists(box.userConfig)]).toEqual([false, false]);
});

test("an install that is killed leaves no entry, and the next one clears up after it", async () => {
  const box = sandbox();
  const rows = Array.from({ length: 3_000 }, (_, index) => [`${index}/file`, "", { compress: false }]);
  box.write("large.mcpb", await bundleOf(manifestOf(), rows));
  box.write("small.mcpb", await bundleOf());
  const { child, done } = box.start(["add-mcpb", "large.mcpb"]);
  const listing = () => (box.exists(BUNDLES) ? readdirSync(box.path(BUNDLES)) : []);
  while (child.exitCode === null && listing().length < 2) await new Promise(setImmediate);
  child.kill("SIGKILL");
  await done;
  expect(box.exists(box.userConfig)).toBe(false);
  await box.run(["add-mcpb", "small.mcpb"]);
  expect(listing()).toHaveLength(2);
});
