// A call on an `npx -y package@version` entry that is already downloaded, beside the SDK's client on that entry.
import assert from "node:assert/strict";
import { once } from "node:events";
import { directCommand } from "@mcpyard/programs/install";
import { networkEnv } from "@mcpyard/testing/install-tools";
import { createSandbox, repoRoot, startProcess } from "@mcpyard/testing/sandbox";
import { report, timeSideBySide } from "../lib/measure.mjs";

const SDK_CLIENT = `
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
const [entry, call] = JSON.parse(process.argv[1]);
const client = new Client({ name: "bench", version: "1" });
await client.connect(new StdioClientTransport({ ...entry, stderr: "ignore" }));
console.log((await client.callTool(call)).content[0].text);
await client.close();`;

const box = createSandbox();
const env = { ...box.env, ...networkEnv() };

/** What no client can save. */
async function firstAnswer({ command, args, cwd, env }) {
  const { child, output, done } = startProcess(command, args, { cwd, env });
  child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  await once(child.stdout, "data");
  assert.match(output.stdout, /"result"/);
  child.kill("SIGKILL");
  await done;
}

async function row(name, args, call, expected) {
  const entry = { command: "npx", args: ["-y", `@modelcontextprotocol/server-${name}@2026.8.31`, ...args] };
  box.write(box.userConfig, { mcpServers: { s: entry } });
  const checked = (run) => async () => assert.match((await run()).stdout, expected);
  const bySdk = (started) => {
    const args = ["--input-type=module", "-e", SDK_CLIENT, JSON.stringify([started, call])];
    return checked(() => startProcess(process.execPath, args, { cwd: repoRoot, env }).done);
  };
  const asked = { ...entry, cwd: box.cwd, env };
  const program = await directCommand(asked, box.host);
  const times = await timeSideBySide(
    {
      "mcpyard call": checked(() =>
        box.run(["call", "s", call.name, JSON.stringify(call.arguments)], { env }),
      ),
      "SDK client": bySdk(asked),
      "the server's own start": () => firstAnswer(program),
    },
    { rounds: 9 },
  );
  return { server: name, ...times, "times as fast": times["SDK client"] / times["mcpyard call"] };
}

try {
  const path = box.write("note.txt", "there and back");
  report("Milliseconds to call a tool of an npx entry", [
    await row("filesystem", [box.cwd], { name: "read_text_file", arguments: { path } }, /there and back/),
    await row("everything", [], { name: "echo", arguments: { message: "hi" } }, /Echo: hi/),
  ]);
} finally {
  await box.dispose();
}
