// Any user can see the name of the pipe to the shared servers. These tests play one who cannot read our files.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { it } from "node:test";
import { isRunning, stub, until, windowsBox } from "./box.mjs";

const SECRET = "sk-0123456789abcdefghijklmnop";
const line = (control) => `!${JSON.stringify(control)}\n`;

export function pipes() {
  it("a stranger gets no answer from the pipe, and nothing from us after taking its name", async (t) => {
    const box = windowsBox(t);
    box.configure({ s: { ...stub(), env: { API_KEY: SECRET } } }, { policy: { s: { share: true } } });
    const pid = await box.ok("call s pid");
    const folder = "~/.local/state/mcpyard/shared";
    const record = readdirSync(box.path(folder)).find((name) => name.startsWith("keeper-"));
    const { pipe } = JSON.parse(box.read(`${folder}/${record}`));

    // A hello of another protocol would make it stop its servers.
    for (const protocol of [1, 0]) {
      const socket = connect(pipe).on("error", () => {});
      socket.write(line({ type: "hello", protocol }));
      const answer = await new Promise((resolve) =>
        socket.on("data", resolve).on("close", () => resolve("")),
      );
      socket.destroy();
      assert.equal(`${answer}`, "");
    }
    assert.ok(isRunning(pid));

    process.kill(Number(record.split("-").at(-1)), "SIGKILL");
    await until(() => !isRunning(pid), "the server ended with its keeper");
    let heard = "";
    const squatter = createServer((socket) =>
      socket
        .on("error", () => {})
        .on("data", (said) => {
          heard += said;
          socket.write(line({ type: "welcome", proof: JSON.parse(said.subarray(1)).pass }));
        }),
    );
    t.after(() => squatter.close());
    await once(squatter.listen(pipe), "listening");
    assert.match(await box.ok("tools s --refresh"), /echo/);
    assert.match(heard, /"hello"/);
    assert.doesNotMatch(heard, new RegExp(`attach|${SECRET}`));
  });
}
