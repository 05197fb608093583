// A `call` on a shared server, beside mcporter's keep-alive daemon.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf } from "@mcpyard/core/process";
import { createSandbox, startProcess } from "@mcpyard/testing/sandbox";
import { everything } from "@mcpyard/testing/upstreams";
import { report, timeSideBySide } from "../lib/measure.mjs";
import { configure, expectOutput, startPeer } from "../lib/relays.mjs";

async function besideMcporter(box) {
  configure(box, { s: everything() }, { lifecycle: "keep-alive" });
  await expectOutput(box.run(["share", "s"]), /^Shared/);
  const daemon = startPeer(box, "mcporter", ["daemon", "start", "--foreground"]);
  try {
    const sockets = box.path("~/.mcporter/daemon");
    while (!box.exists(sockets) || !readdirSync(sockets).some((name) => name.endsWith(".json"))) {
      assert.equal(daemon.child.exitCode, null, daemon.output.stderr);
      await sleep(20);
    }
    const times = await timeSideBySide({
      mcpyard: () => expectOutput(box.run(["call", "s", "echo", "message=hi"]), /^Echo: hi$/m),
      mcporter: () =>
        expectOutput(startPeer(box, "mcporter", ["call", "s.echo", "message=hi"]).done, /^Echo: hi$/m),
      "bare node": () => startProcess(process.execPath, [box.write("empty.cjs", "")], { env: box.env }).done,
    });
    assert.equal(descendantsOf(daemon.child.pid).length, 1);
    report("Milliseconds to call a server-everything that keeps running", [
      { ...times, "× faster": times.mcporter / times.mcpyard },
    ]);
  } finally {
    daemon.child.kill();
    await daemon.done;
  }
}

const box = createSandbox();
try {
  await besideMcporter(box);
} finally {
  await box.run(["stop"]);
  await box.dispose();
}
