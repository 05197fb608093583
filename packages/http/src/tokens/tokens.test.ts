import { statSync } from "node:fs";
import { createServer } from "@mcpyard/server-kit";
import { sandbox } from "@mcpyard/testing";
import { handshake, openStream, post, rpc } from "@mcpyard/testing/mcp-requests";
import { expect, onTestFinished, test } from "vitest";
import { serveHttp } from "../index.js";
import { addToken, listTokens, removeToken } from "./index.js";

const FILE = "~/.local/state/mcpyard/tokens.json";
const as = (token, more) => ({ headers: { authorization: `Bearer ${token}`, ...more } });

async function serve({ host }, options) {
  const server = createServer({ name: "empty", tools: [], sessions: true, needsToken: "it is a test" });
  const listener = await serveHttp(server, { listen: "127.0.0.1:0", namedTokens: host, ...options });
  onTestFinished(() => listener.close({ graceMs: 0 }));
  const { url } = listener;
  return {
    url,
    status: async (...credential) => (await rpc(url, "legacy", "ping", {}, as(...credential))).status,
    readiness: async () => (await fetch(new URL("/readyz", url))).status,
  };
}

test("only hashes are stored, privately, and tokens made side by side all are", async () => {
  const box = sandbox();
  const names = Array.from({ length: 12 }, (_, n) => `bot-${n}`);
  const tokens = await Promise.all(names.map((name) => addToken(name, box.host)));
  expect(new Set(listTokens(box.host).map(({ name }) => name))).toEqual(new Set(names));
  expect(tokens.filter((token) => box.read(FILE).includes(token.slice(5)))).toEqual([]);
  expect(statSync(box.path(FILE)).mode & 0o777).toBe(0o600);
  await expect(addToken("BOT-1", box.host)).rejects.toMatchObject({ code: "TOKEN_EXISTS" });
  await expect(removeToken("bot", box.host)).rejects.toMatchObject({ code: "TOKEN_UNKNOWN" });
  for (const name of ["", "a b", "oauth:ann", "a*", "-a", "a\n", "x".repeat(65)])
    await expect(addToken(name, box.host), name).rejects.toMatchObject({ code: "OPTION_INVALID" });
});

test("a change applies to the very next request", async () => {
  const box = sandbox();
  const { url, status } = await serve(box, { token: "shared" });
  for (let round = 0; round < 10; round++) {
    const token = await addToken("ann", box.host);
    expect(await status(token)).toBe(200);
    expect(await status(JSON.parse(box.read(FILE)).tokens[0].sha256)).toBe(401);
    await removeToken("ann", box.host);
    expect(await status(token)).toBe(401);
  }
  expect(await status("shared")).toBe(200);
  expect((await fetch(url)).headers.has("www-authenticate")).toBe(false);
});

test("removal ends that token's streams with no request to prompt it, and its successor gets no session", async () => {
  const box = sandbox();
  const [ann, bob] = [await addToken("ann", box.host), await addToken("bob", box.host)];
  const { url, status } = await serve(box);
  const open = async (token) => {
    const { headers } = await fetch(url, post("legacy", "initialize", handshake(), as(token)));
    const session = { "mcp-session-id": headers.get("mcp-session-id") };
    return { session, stream: await openStream(url, as(token, session)) };
  };
  const [anns, bobs] = [await open(ann), await open(bob)];
  await removeToken("ann", box.host);
  expect(await anns.stream.ended).toBe("ended");
  expect(await status(await addToken("ann", box.host), anns.session)).toBe(404);
  expect(await status(bob, bobs.session)).toBe(200);
  expect(await Promise.race([bobs.stream.ended, "open"])).toBe("open");
});

test.each([
  ['{"version": 1, "tok', "STATE_CORRUPT"],
  ["", "STATE_CORRUPT"],
  ['{"version": 2}', "STATE_TOO_NEW"],
])("a file that holds %j lets nobody in, is not overwritten, and can be put back", async (text, code) => {
  const box = sandbox();
  const token = await addToken("ann", box.host);
  const [good, { status, readiness }] = [box.read(FILE), await serve(box)];
  box.write(FILE, text);
  await expect.poll(readiness).toBe(503);
  expect(await status(token)).toBe(503);
  await expect(addToken("bob", box.host)).rejects.toMatchObject({ code });
  await expect(serve(box)).rejects.toMatchObject({ code });
  expect(box.read(FILE)).toBe(text);
  box.write(FILE, good);
  await expect.poll(readiness).toBe(200);
  expect(await status(token)).toBe(200);
});

test("there are at most 10,000", async () => {
  const box = sandbox();
  const tokens = Array.from({ length: 9_999 }, (_, n) => ({ name: `n${n}`, sha256: `${n}`, created: "" }));
  box.write(FILE, { version: 1, tokens });
  expect(await (await serve(box)).status(await addToken("last", box.host))).toBe(200);
  await expect(addToken("more", box.host)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
});
