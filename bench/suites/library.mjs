// A whole program that imports the client, calls one tool and exits, beside one on the bare SDK.
import { fileURLToPath } from "node:url";
import { createSandbox, startProcess } from "@mcpyard/testing/sandbox";
import { everything, stub } from "@mcpyard/testing/upstreams";
import { report, timeSideBySide } from "../lib/measure.mjs";
import { expectOutput } from "../lib/relays.mjs";

const box = createSandbox();

async function oneCall(server, entry, args) {
  box.write(box.userConfig, { mcpServers: { s: entry } });
  const run = (file) => () => {
    const program = fileURLToPath(new URL(`../lib/${file}.mjs`, import.meta.url));
    const words = [program, JSON.stringify(args), JSON.stringify(entry)];
    return expectOutput(startProcess(process.execPath, words, { cwd: box.cwd, env: box.env }).done, /hello/);
  };
  const ms = await timeSideBySide({ mcpyard: run("one-call-yard"), SDK: run("one-call-sdk") });
  return { server, ...ms, "× the SDK": ms.SDK / ms.mcpyard };
}

try {
  report("Milliseconds from start to exit", [
    await oneCall("minimal", stub(), { text: "hello" }),
    await oneCall("server-everything", everything(), { message: "hello" }),
  ]);
} finally {
  await box.dispose();
}
