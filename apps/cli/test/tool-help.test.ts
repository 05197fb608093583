import { sandbox } from "@mcpyard/testing";
import { everything, stub } from "@mcpyard/testing/upstreams";
import { expect, test } from "vitest";

test("one tool's arguments are shown by tools, and by call --help, which calls nothing", async () => {
  const box = sandbox();
  const properties = {
    paths: { type: "array", items: { type: "string" }, description: "Where\u001b[2J to look." },
    mode: { $ref: "#/$defs/mode" },
  };
  const schema = {
    type: "object",
    properties,
    required: ["paths"],
    $defs: { mode: { enum: ["a", "b"], default: "a" } },
  };
  box.write(box.userConfig, { mcpServers: { s: stub({ schema }) } });
  const [tools, call, bare] = await Promise.all(
    ["tools s echo", "call s echo mode=a --help", "call s --help"].map((line) => box.run(line.split(" "))),
  );
  expect(tools.stdout).toMatch(
    /^echo\n {2}Does echo.*\n\nArguments:\n {2}paths \(list of string, required\)\n {6}Where.* to look\.\n {2}mode \("a" or "b", default "a"\)\n$/,
  );
  expect(tools.stdout).not.toContain("\u001b");
  expect([call.stdout, bare.stdout]).toEqual([tools.stdout, expect.stringContaining("Usage:")]);
});

test("call waits for a tool that runs only as a task", async () => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { s: everything() } });
  expect(await box.run(["call", "s", "simulate-research-query", "topic=owls"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("# Research Report: owls"),
  });
});
