// A page's requests, as a real browser sends them, to a tool whose calls can be counted.
import { once } from "node:events";
import { createServer } from "node:http";
import { createSandbox } from "@mcpyard/testing";
import { launchChromium } from "@mcpyard/testing/chromium";
import { post } from "@mcpyard/testing/mcp-requests";
import { startOnHttp } from "@mcpyard/testing/serving";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";

const box = createSandbox();
const sites = [];
let browser;
let calls;
let allowed;
let foreign;
let open;
let withToken;

async function site(onRequest = () => {}) {
  const server = createServer((_, response) => {
    onRequest();
    response.writeHead(200, { "content-type": "text/html" }).end("<title>page</title>");
  });
  sites.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

beforeAll(async () => {
  [allowed, foreign] = [await site(), await site()];
  const tool = { name: "count", inputSchema: { type: "object" }, url: await site(() => calls++) };
  const args = ["passthrough", "--tool", JSON.stringify(tool), "--allowed-origin", allowed];
  open = (await startOnHttp(box, args)).url;
  withToken = (await startOnHttp(box, args, { env: { MCPYARD_TOKEN: "secret" } })).url;
  browser = await launchChromium({ loopbackNames: ["rebound.test"] });
});
beforeEach(() => {
  calls = 0;
});
afterAll(async () => {
  await browser?.close();
  for (const server of sites) server.close();
  await box.dispose();
});

const call = (era, headers) => post(era, "tools/call", { name: "count" }, { headers });

/** What a script on the page at `address` can learn of a request. */
async function fetchFrom(address, url, init) {
  const page = await browser.newPage();
  await page.goto(address);
  const send = ([target, options]) =>
    fetch(target, options).then(
      async (response) => ({ status: response.status, text: await response.text() }),
      () => "blocked",
    );
  return page.evaluate(send, [url, init]).finally(() => page.close());
}

test.each(["modern", "legacy"])("a page on another loopback port cannot make a %s call", async (era) => {
  expect(await fetchFrom(foreign, open, call(era))).toBe("blocked");
  expect(calls).toBe(0);
});

test("nor by a request that needs no preflight", async () => {
  const page = await browser.newPage();
  await page.goto(foreign);
  const answered = page.waitForResponse(open);
  await page.evaluate(
    ([url, body]) => fetch(url, { method: "POST", mode: "no-cors", body }).then(() => {}),
    [open, call("legacy").body],
  );
  expect((await answered).status()).toBe(403);
  expect(calls).toBe(0);
});

test("nor from a name that has been pointed at loopback", async () => {
  const rebound = open.replace("127.0.0.1", "rebound.test");
  expect(await fetchFrom(rebound.replace("/mcp", "/healthz"), rebound, call("legacy"))).toMatchObject({
    status: 403,
  });
  expect(calls).toBe(0);
});

test.each(["modern", "legacy"])("an allowed origin makes a %s call and reads the result", async (era) => {
  const { status, text } = await fetchFrom(allowed, open, call(era));
  expect([status, JSON.parse(text).result.content[0].text, calls]).toEqual([200, "<title>page</title>", 1]);
});

test("an allowed origin still needs the token", async () => {
  expect(await fetchFrom(allowed, withToken, call("modern"))).toEqual({ status: 401, text: "" });
  expect(
    await fetchFrom(allowed, withToken, call("modern", { authorization: "Bearer secret" })),
  ).toMatchObject({ status: 200 });
  expect(calls).toBe(1);
});
