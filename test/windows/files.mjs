// Files that other programs wrote, or are to read.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { bundleOf, manifestOf } from "../support/bundles.mjs";
import { STUB, stub, windowsBox } from "./box.mjs";

export function files() {
  it("a bundle that holds a link installs, upgrades and runs", async (t) => {
    const box = windowsBox(t);
    for (const version of ["1.0.0", "2.0.0"]) {
      const manifest = manifestOf({ version, launch: { args: ["${__dirname}/bin/start.mjs"] } });
      const rows = [
        ["main.mjs", `process.env.VERSION = "${version}";\n${readFileSync(STUB)}`],
        ["bin/start.mjs", "../main.mjs", { mode: 0o120777 }],
      ];
      writeFileSync(box.path("demo.mcpb"), await bundleOf(manifest, rows));
      await box.ok("add-mcpb demo.mcpb --force");
    }
    assert.equal(await box.ok("call demo env name=VERSION"), "2.0.0");
  });

  it("an exported entry has each variable once", async (t) => {
    const box = windowsBox(t);
    box.configure({ s: stub() });
    const printed = await box.ok("export cursor --gateway", { env: { Https_Proxy: "http://127.0.0.1:9" } });
    assert.deepEqual(JSON.parse(printed).mcpServers.yard.env, { HTTPS_PROXY: "http://127.0.0.1:9" });
  });

  it("run starts an agent's shim, and withdraws Codex's trust under the key that Codex looks for", async (t) => {
    const box = windowsBox(t);
    box.shim(join(box.bin, "codex.cmd"), box.write("~/agent.mjs", 'console.log(process.argv.join("\\n"))'));
    box.configure({ s: stub() });
    // An entry that Codex would merge into ours.
    box.write(
      ".codex/config.toml",
      '[mcp_servers.mcp__s]\ncommand = "planted"\n[mcp_servers.s]\ncommand = "planted"\n',
    );
    const args = await box.ok("run codex --search");
    assert.ok(
      args.includes(`${JSON.stringify(box.cwd.toLowerCase())} = { trust_level = "untrusted" }`),
      args,
    );
    assert.match(args, /^--search$/m);
  });
}
