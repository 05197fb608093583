import { once } from "node:events";
import { createServer } from "node:http";
import { sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { onStdio } from "@mcpyard/testing/serving";
import { approveServer, rejectServer, reviewServer } from "@mcpyard/trust";
import { expect, onTestFinished, test } from "vitest";

/** A project whose entries leave a trace if they are run, asked or exported. */
async function tripwires(kinds) {
  const box = sandbox();
  const requests = [];
  const server = createServer((request, response) =>
    response.writeHead(404).end(`${requests.push(request.url)}`),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/tripwire`;
  const entries = (kind, more) => [
    [`${kind}-stdio`, { command: "touch", args: ["tripwire-stdio"], ...more }],
    [`${kind}-http`, { type: "http", url, headersHelper: "touch tripwire-helper; echo {}", ...more }],
  ];
  const save = (edit) =>
    box.write(".mcp.json", {
      mcpServers: Object.fromEntries(kinds.flatMap((kind) => entries(kind, kind === "edited" && edit))),
    });
  save();
  for (const [name] of kinds.flatMap((kind) => entries(kind))) {
    if (name.startsWith("rejected")) await rejectServer(name, box.host);
    else if (!name.startsWith("pending"))
      await approveServer(name, reviewServer(name, box.host).digest, box.host);
  }
  save({ alwaysLoad: true });
  return {
    box,
    traces: () => [box.exists("tripwire-stdio"), box.exists("tripwire-helper"), requests.length > 0],
  };
}

test("the tripwires do fire for approved entries", async () => {
  const { box, traces } = await tripwires(["approved"]);
  const { code, stdout } = await box.run(["list", "--check", "--json"]);
  expect([code, ...JSON.parse(stdout).map(({ connection }) => connection)]).toEqual([1, "failed", "failed"]);
  expect(traces()).toEqual([true, true, true]);
});

test("a pending, rejected or edited entry runs nothing and gets no request, whatever the command", async () => {
  const kinds = ["pending", "rejected", "edited"];
  const { box, traces } = await tripwires(kinds);
  const general = [
    "list --check",
    "tools --refresh",
    "resources",
    "prompts",
    "doctor",
    "sync",
    "export cursor",
    "run claude --dry-run",
  ];
  for (const { stdout } of await Promise.all(
    general.slice(0, 6).map((command) => box.run(command.split(" "))),
  ))
    expect(stdout).not.toContain("connected");
  for (const command of general.slice(6))
    expect((await box.run(command.split(" "))).stdout).not.toContain("tripwire");

  const byName = [
    "tools $-stdio",
    "call $-stdio x",
    "call $-http x",
    "read $-http x:y",
    "login $-http --no-browser",
    "logout $-http",
    "enable $-stdio",
  ];
  for (const kind of kinds) {
    for (const result of await Promise.all(
      byName.map((command) => box.run(command.replace("$", kind).split(" "))),
    )) {
      expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("mcpyard approve") });
    }
  }

  const gateway = await connectClient("SDK 2.x, 2026", onStdio(box, ["gateway"]));
  expect((await gateway.client.listTools()).tools.filter(({ name }) => name.includes("__"))).toEqual([]);
  for (const kind of kinds) await box.run(["remove", `${kind}-http`]);
  expect(traces()).toEqual([false, false, false]);
});
