// Two replicas of `skills` behind the nginx configuration that the manual gives.
import { sandbox } from "@mcpyard/testing";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { skillText, startOnHttp } from "@mcpyard/testing/serving";
import { expect, test } from "vitest";
import { NAME, startNginx } from "./nginx.mjs";

test("replicas behind nginx serve old and new clients, and go on when one is killed", async () => {
  const box = sandbox();
  const uri = "skill://greet/SKILL.md";
  const edit = (body) => box.write("skills/greet/SKILL.md", skillText("greet", body));
  edit("First");
  const args = [
    "skills",
    "--skill-dir",
    "skills",
    "--allowed-host",
    NAME,
    "--token-file",
    box.write("token", "secret"),
  ];
  const replicas = [await startOnHttp(box, args), await startOnHttp(box, args)];
  const proxy = await startNginx(box, replicas, (site) => site.replace(/^ *hash .*/m, ""));

  const options = { fetch: proxy.fetch, headers: { authorization: "Bearer secret" } };
  const connectAll = () => Promise.all(CLIENT_KINDS.map((kind) => connectClient(kind, proxy.url, options)));
  /** Four calls in a row from each client, which round robin spreads over the replicas. */
  async function bodies(clients) {
    const seen = new Set();
    for (const { call } of clients) {
      for (let turn = 0; turn < 4; turn++)
        seen.add((await call("read_skill", { slug: "greet" })).structuredContent.body);
    }
    return [...seen];
  }
  async function expectUpdate(clients, body) {
    await Promise.all(clients.map(({ subscribe }) => subscribe([uri])));
    edit(body);
    for (const { notifications } of clients) {
      await expect.poll(() => notifications.map(({ params }) => params?.uri)).toContain(uri);
    }
    await expect.poll(() => bodies(clients)).toEqual([body]);
  }

  const early = await connectAll();
  expect(await bodies(early)).toEqual(["First"]);
  const lastCalls = () => new Set(box.read("served.log").trim().split("\n").slice(-4));
  await expect.poll(lastCalls).toEqual(new Set(replicas.map(({ url }) => `POST 200 ${new URL(url).host}`)));
  await expectUpdate(early, "Second");

  replicas[0].child.kill("SIGKILL");
  await replicas[0].done;
  expect(await bodies(early)).toEqual(["Second"]);
  const late = await connectAll();
  expect(await bodies(late)).toEqual(["Second"]);
  await expectUpdate(late, "Third");
});
