// format-1.json holds a home and a project as the first release left them, in the order that it wrote them.
// Never regenerate it: a later format gets a file of its own.
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { requestReconnect } from "@mcpyard/client";
import { signIn, signInStatus } from "@mcpyard/client/auth";
import { resolveServer } from "@mcpyard/config";
import { forgetServer } from "@mcpyard/manage";
import { planBundle } from "@mcpyard/mcpb";
import { sandbox } from "@mcpyard/testing";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { loadServers, requireApproved } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { notesBundle } from "./notes-bundle.mjs";

const FILES = JSON.parse(readFileSync(new URL("format-1.json", import.meta.url), "utf8"));
const CREDENTIALS = "~/.local/state/mcpyard/credentials.json";

function restored() {
  const box = sandbox();
  for (const [index, [path, text]] of Object.entries(FILES).entries()) {
    const file = box.write(`${box.root}/${path}`, text.replaceAll("<ROOT>", box.root), { mode: 0o600 });
    utimesSync(file, 1000 + index, 1000 + index);
  }
  return { ...box, server: (name) => requireApproved(loadServers(box.host), name) };
}

function statesIn(host) {
  const { statuses, problems } = loadServers(host);
  expect(problems).toEqual([]);
  return Object.fromEntries(statuses.map(({ entry, state }) => [entry.name, state]));
}

test("approvals, rejections and switches hold, even for an entry whose spelling is now understood", () => {
  const box = restored();
  expect(statesIn(box.host)).toEqual({
    ...{ ci: "enabled", notes: "enabled" },
    ...{ docs: "enabled", db: "enabled", spy: "rejected", fresh: "pending" },
    ...{ here: "disabled", everywhere: "disabled", time: "enabled", corp: "enabled" },
  });
  expect(statesIn({ ...box.host, cwd: box.home })).toMatchObject({ here: "enabled", everywhere: "disabled" });
  expect(box.server("db").definition.excludeTools).toEqual(["drop"]);
});

test("the sign-in is renewed with its refresh token, and the client's secret is sent", async () => {
  const box = restored();
  const corp = await oauthMock({ origin: "https://corp.example" });
  const stored = box.read(CREDENTIALS);
  corp.remember(/CANARY-refresh[\w-]+/.exec(stored)[0]);
  corp.clients[/client\W+id\W+([\w-]+)/.exec(stored)[1]] = {};
  expect((await signInStatus(box.server("corp"), box.host)).state).not.toBe("signed-out");
  const noPerson = { openBrowser: false, onPrompt: () => expect.unreachable("A person was asked") };
  await signIn(box.server("corp"), { ...box.host, fetch: corp.fetch, ...noPerson });
  expect(corp.refreshes()).toHaveLength(1);

  const ci = await oauthMock({ origin: "https://ci.example", clients: { ci: { secret: "CANARY-client" } } });
  const atTheBrowser = async ({ url }) => {
    await fetch((await ci.fetch(url, { redirect: "manual" })).headers.get("location"));
  };
  await signIn(box.server("ci"), {
    ...box.host,
    fetch: ci.fetch,
    openBrowser: false,
    onPrompt: atTheBrowser,
  });
  expect(ci.access.size).toBe(1);
});

test("an exported entry is still known as ours, so it is updated without force", async () => {
  const box = restored();
  await box.run(["add", "-s", "user", "--force", "time", "--", "newer-server"]);
  expect(await box.run(["export", "cursor", "time", "--write"])).toMatchObject({ code: 0 });
  expect(JSON.parse(box.read("~/.cursor/mcp.json")).mcpServers.time.command).toBe("newer-server");
});

test("a local entry takes over an earlier export only if it is the same server", async () => {
  const box = restored();
  const exported = () => JSON.parse(box.read("~/.cursor/mcp.json")).mcpServers.time;
  const earlier = exported();
  const env = { NODE_EXTRA_CA_CERTS: box.write("ca.pem", "") };
  const exportLocal = async (entry) => {
    await box.run(["add-json", "time", "--force", JSON.stringify(entry)]);
    return (await box.run(["export", "cursor", "time", "--write"], { env })).code;
  };
  expect([await exportLocal({ ...earlier, args: ["other"] }), exported()]).toEqual([1, earlier]);
  expect(await exportLocal(earlier)).toBe(0);
  expect(exported()).toMatchObject({ ...earlier, env });
});

test("a new request to reconnect joins the earlier ones", async () => {
  const box = restored();
  const requests = () => JSON.parse(box.read("~/.local/state/mcpyard/reconnects.json")).requests;
  const earlier = requests();
  expect(earlier.map(({ name }) => name)).toEqual(["docs", "db"]);
  await requestReconnect("time", box.host);
  expect(requests()).toEqual([
    ...earlier,
    { id: expect.any(String), project: earlier[0].project, name: "time" },
  ]);
});

test("a bundle keeps its folder, data, setting and secret through an upgrade, and a removal leaves none", async () => {
  const box = restored();
  const start = async () => {
    const { cwd, env } = await resolveServer(box.server("notes"), box.host);
    expect([env.KEY, env.COLOUR, box.read(`${cwd}/memory.jsonl`)]).toEqual([
      "CANARY-bundle",
      "blue",
      "my notes",
    ]);
    return cwd;
  };
  const folder = await start();
  await (await planBundle(box.write("notes.mcpb", await notesBundle("2.0.0")), box.host)).install();
  expect(await start()).toBe(folder);
  expect(
    readdirSync(folder, { recursive: true }).filter((path) => /only-in-[\d.]+$|kept/.test(path)),
  ).toEqual(["node_modules/only-in-2.0.0"]);
  expect(box.read(`${folder}/lib/version.txt`)).toBe("2.0.0");
  expect(box.read(CREDENTIALS).match(/CANARY-bundle/g)).toHaveLength(1);
  await forgetServer("notes", box.host);
  expect([box.exists(folder), box.read(CREDENTIALS).includes("CANARY-bundle")]).toEqual([false, false]);
});
