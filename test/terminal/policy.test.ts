import { hasPrograms, sandbox } from "@mcpyard/testing";
import { tinyServer } from "@mcpyard/testing/tiny-server";
import { stub } from "@mcpyard/testing/upstreams";
import { expect, test } from "vitest";
import { openTerminal } from "./tmux.mjs";

test.runIf(hasPrograms("bwrap"))("approve offers a sandbox", async () => {
  const box = sandbox();
  box.write(".mcp.json", { mcpServers: { corp: tinyServer(box, "corp") } });
  const terminal = await openTerminal(box);
  await terminal.run("mcpyard approve corp", /Answer s to run it in a sandbox.*\[y\/N\]/s);
  await terminal.press("s Enter", /"corp" is confined.*Approved "corp" for this project\nexit=0/s);
  expect(JSON.parse(box.read(box.userConfig)).projects[box.cwd].policy).toEqual({ corp: { sandbox: {} } });
});

test.each([
  ["y Enter", /\nhello\n?exit=0/],
  ["Enter", /did not say yes.*exit=1/s],
])("a rule that asks shows the arguments, and is answered with %s", async (keys, outcome) => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { s: stub() }, policy: { s: { tools: { echo: "ask" } } } });
  const terminal = await openTerminal(box);
  await terminal.run("mcpyard call s echo text=hello", /Call "echo" of "s".*"text": "hello".*\[y\/N\]/s);
  await terminal.press(keys, outcome);
});
