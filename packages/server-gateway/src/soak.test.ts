import { isRunning, sandbox } from "@mcpyard/testing";
import { gatewayOf, onHttp, relayedTools } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { pidsIn, stub, textOf } from "@mcpyard/testing/upstreams";
import fc from "fast-check";
import { expect, test } from "vitest";

const NAMES = ["a", "b", "c"];
const steps = fc.sample(
  fc.tuple(
    fc.constantFrom("write", "write", "remove", "disable", "break", "crash", "flood", "reconnect"),
    fc.constantFrom(...NAMES),
  ),
  { seed: 5, numRuns: 40 },
);

test("under config changes and failing servers, no answer is wrong or lost, and no process is left", async () => {
  const box = sandbox();
  const pids = box.path("pids");
  const entry = (name, version, more?) => ({
    ...stub({ pids }),
    env: { WHO: `${name} ${version}` },
    ...more,
  });
  const steady = { steady: entry("steady", 0) };
  const gateway = await gatewayOf(box, undefined, { sources: [{ name: "test", mcpServers: steady }] });
  const url = await onHttp(gateway);
  const clients = await Promise.all(CLIENT_KINDS.map((kind) => connectClient(kind, url)));
  const steadyPid = textOf(await clients[0].call("steady__pid"));
  const attempt = (client, tool, args?) =>
    client.call(tool, args).catch((error) => ({ isError: true, error }));
  const mcpServers = {};
  let answered = 0;

  for (const [version, [action, name]] of steps.entries()) {
    const traffic = clients.flatMap((client) =>
      [...NAMES, "steady"].map(async (server) => {
        const result = await attempt(client, `${server}__env`, { name: "WHO" });
        if (result.isError && server !== "steady") return;
        expect(textOf(result)).toMatch(new RegExp(`^${server} \\d+$`));
        if (server !== "steady") answered++;
      }),
    );
    if (action === "write" || action === "disable")
      mcpServers[name] = entry(name, version, { disabled: action === "disable" });
    if (action === "remove") delete mcpServers[name];
    box.write(box.userConfig, action === "break" ? '{"mcpServers": {' : { mcpServers });
    await gateway.yard.reload();
    if (action === "crash") await attempt(clients[1], `${name}__crash`);
    if (action === "flood")
      await attempt(clients[2], `${name}__write`, { stream: "stdout", line: "{garbage\n", times: 500 });
    if (action === "reconnect") gateway.yard.reconnect(name).catch(() => {});
    await Promise.all(traffic);
  }
  expect(answered).toBeGreaterThan(steps.length);

  box.write(box.userConfig, { mcpServers: { b: entry("b", 99) } });
  await expect
    .poll(async () => (await attempt(clients[0], "b__env", { name: "WHO" })).content?.[0].text)
    .toBe("b 99");
  expect(new Set((await relayedTools(clients[2])).map((tool) => tool.split("__")[0]))).toEqual(
    new Set(["b", "steady"]),
  );
  expect(textOf(await clients[1].call("steady__pid"))).toBe(steadyPid);
  await expect.poll(() => pidsIn(pids).filter(isRunning).length).toBe(2);
  await gateway.close();
  expect(pidsIn(pids).filter(isRunning)).toEqual([]);
});
