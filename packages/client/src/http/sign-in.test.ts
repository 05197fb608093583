import { sandbox } from "@mcpyard/testing";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { textOf } from "@mcpyard/testing/upstreams";
import { yardOf } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";
import { signIn, signOut } from "../auth/index.js";

async function setUp(entry = {}, options = {}) {
  const [box, mock] = [sandbox(), await oauthMock()];
  const yard = await yardOf(box, { s: { type: "http", url: mock.url, ...entry } }, options);
  const connection = yard.connection("s");
  return {
    box,
    mock,
    yard,
    connection,
    login: () => signIn(connection.server, { ...box.host, ...atTheBrowser }),
  };
}

test.each(["http", "sse"])("an %s server that wants a sign-in says what to run", async (type) => {
  const { connection } = await setUp({ type });
  await expect(connection.connect()).rejects.toMatchObject({
    code: "AUTH_REQUIRED",
    remedy: { action: "login", server: "s" },
  });
  expect(connection.state).toBe("needs-auth");
});

test("a watching yard connects by itself after a sign-in, and after one for a wider scope", async () => {
  const { yard, connection, login } = await setUp({}, { watch: true });
  expect(await yard.listTools()).toEqual([]);
  await login();
  await expect.poll(() => yard.findTool("mcp__s__hello")).toBeDefined();
  await expect(connection.callTool("write")).rejects.toMatchObject({ code: "AUTH_REQUIRED" });
  expect(connection.state).toBe("needs-auth");
  await login();
  await expect.poll(() => connection.state).toBe("connected");
  expect(textOf(await connection.callTool("write"))).toBe("write done");
});

test("what was listed for a sign-in is not shown after it", async () => {
  const { box, yard, connection, login } = await setUp();
  await login();
  await yard.listTools();
  await yard.close();
  const [idle, connected] = [await yardOf(box), await yardOf(box)];
  await connected.connection("s").connect();
  expect([(await idle.listTools()).length, idle.connection("s").state]).toEqual([2, "idle"]);
  await signOut(connection.server, box.host);
  for (const one of [idle, connected, await yardOf(box)]) expect(await one.listTools()).toEqual([]);
});

test.each([
  { headers: { authorization: "Bearer wrong" } },
  { headersHelper: `echo '{"Authorization": "Bearer wrong"}'` },
  { oauth: { enabled: false } },
])("with %j, a 401 is a failure and no sign-in is suggested", async (entry) => {
  const { connection } = await setUp(entry);
  await expect(connection.connect()).rejects.toMatchObject({
    code: "HTTP_ERROR",
    message: '"s" answered HTTP 401',
  });
  expect(connection.state).toBe("failed");
});
