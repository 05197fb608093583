// Two gateways, started by the manual's own unit, behind its own nginx configuration.
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, sandbox } from "@mcpyard/testing";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { rpc } from "@mcpyard/testing/mcp-requests";
import { announcedUrl, startOnHttp } from "@mcpyard/testing/serving";
import { textOf } from "@mcpyard/testing/upstreams";
import { expect, test } from "vitest";
import { manual, startNginx } from "./nginx.mjs";
import { addToken, bearing, teamServer } from "./team.mjs";

const unit = /^ExecStart=\S+mcpyard (.*)$/m.exec(manual.replaceAll("\\\n", " "))[1].split(/\s+/);

async function startReplica(box, port) {
  const running = box.start(unit.map((word) => word.replace("%i", port)));
  return { ...running, port, url: await announcedUrl(running) };
}

const readiness = async ({ url }) => (await fetch(new URL("/readyz", url))).status;

test.each([
  ["by caller", (site) => site],
  ["in turn", (site) => site.replace(/^ *hash .*/m, "")],
])("replicas that are given requests %s are restarted under load, and no call fails", async (_, edit) => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { team: teamServer(box.write("calls", "")) } });
  const tokens = await Promise.all([0, 1, 2, 3].map((n) => addToken(box, `caller-${n}`)));
  const replicas = [await startReplica(box, await freePort()), await startReplica(box, await freePort())];
  const proxy = await startNginx(box, replicas, edit);

  const [sent, failures] = [[], []];
  let isOver = false;
  async function work(kind, token, ms) {
    const { call } = await connectClient(kind, proxy.url, { fetch: proxy.fetch, ...bearing(token) });
    while (!isOver) {
      const text = `${sent.push(`${sent.length + 1}`)}`;
      const answer = await call("team__echo", { text, ms }).then(textOf, (error) => `${error}`);
      if (answer !== text) failures.push(`${kind}: ${answer}`);
    }
  }
  const load = CLIENT_KINDS.flatMap((kind) =>
    tokens.map((token, n) => work(kind, token, [0, 5, 50, 700][n])),
  );
  const moreCalls = (than = sent.length) => expect.poll(() => sent.length).toBeGreaterThan(than + 50);
  for (const [at, { child, done, port }] of replicas.entries()) {
    await moreCalls();
    child.kill("SIGTERM");
    expect((await done).code).toBe(0);
    replicas[at] = await startReplica(box, port);
    await expect.poll(() => readiness(replicas[at])).toBe(200);
  }
  await moreCalls();
  isOver = true;
  await Promise.all(load);
  expect(failures, proxy.output.stderr.replace(/.*Connection refused.*\n/g, "")).toEqual([]);
  // Each ran exactly once.
  expect(box.read("calls").trim().split("\n").sort()).toEqual(sent.sort());
});

test("/readyz answers 503 while the config is broken, and while a running call finishes", async () => {
  const box = sandbox();
  const config = { mcpServers: { team: teamServer(box.write("calls", "")) } };
  box.write(box.userConfig, config);
  const gateway = await startOnHttp(box, ["gateway", "--no-auth", "--drain-seconds", "30"]);
  for (const broken of ['{"mcpServers": {', { ...config, callers: { ann: "deny" } }]) {
    await expect.poll(() => readiness(gateway)).toBe(200);
    box.write(box.userConfig, broken);
    await expect.poll(() => readiness(gateway)).toBe(503);
    box.write(box.userConfig, config);
  }
  await expect.poll(() => readiness(gateway)).toBe(200);

  // Longer than the three seconds that it would get by default.
  const slow = rpc(gateway.url, "legacy", "tools/call", {
    name: "team__echo",
    arguments: { text: "slow", ms: 4_000 },
  });
  await expect.poll(() => box.read("calls")).toContain("slow");
  gateway.child.kill("SIGTERM");
  await expect.poll(() => readiness(gateway)).toBe(503);
  expect((await fetch(new URL("/healthz", gateway.url))).status).toBe(200);
  expect(textOf((await slow).result)).toBe("slow");
  expect((await gateway.done).code).toBe(0);
});

test.each([
  ["its time is up", "1", 1],
  ["a second signal comes", "600", 2],
])("a drain ends when %s, and a call that still runs is told", async (_, seconds, signals) => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { team: teamServer(box.write("calls", "")) } });
  const { url, child, done } = await startOnHttp(box, ["gateway", "--no-auth", "--drain-seconds", seconds]);
  const endless = rpc(url, "modern", "tools/call", {
    name: "team__echo",
    arguments: { text: "long", ms: 1e6 },
  });
  await expect.poll(() => box.read("calls")).toContain("long");
  for (let sent = 0; sent < signals; sent++) await sleep(100, child.kill("SIGTERM"));
  expect((await endless).error.message).toContain("closed before the call ended");
  expect((await done).code).toBe(0);
});
