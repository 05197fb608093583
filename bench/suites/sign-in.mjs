// What authentication adds to a call, beside a fixed header and the SDK's own OAuth provider.
import assert from "node:assert/strict";
import { createAuth } from "@mcpyard/oauth";
import { atTheBrowser, startOAuthMock } from "@mcpyard/testing/oauth-mock";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { report, timeSideBySide } from "../lib/measure.mjs";

const CALLS = 50;
const BARE_REQUESTS = 20_000;

const box = createSandbox();
const mock = await startOAuthMock();
const auth = createAuth(mock.url, box.host);
await auth.signIn(atTheBrowser);
const [token] = mock.access.keys();
const authorization = `Bearer ${token}`;

const clients = [];
async function caller(options) {
  const client = new Client({ name: "bench", version: "1" });
  clients.push(client);
  await client.connect(new StreamableHTTPClientTransport(new URL(mock.url), options));
  return async () => {
    for (let call = 0; call < CALLS; call++) {
      assert.equal((await client.callTool({ name: "hello" })).content[0].text, "hello done");
    }
    mock.calls.length = 0;
  };
}

const calls = await timeSideBySide(
  {
    "A fixed header (the limit)": await caller({ requestInit: { headers: { authorization } } }),
    "The SDK's authProvider, token in memory": await caller({ authProvider: { token: async () => token } }),
    "@mcpyard/oauth": await caller({ fetch: auth.fetch }),
  },
  { rounds: 31, warmUp: 10 },
);
const [limit] = Object.values(calls);
report(
  "A tool call over loopback HTTP",
  Object.entries(calls).map(([way, ms]) => ({ way, "ms a call": ms / CALLS, "× the limit": ms / limit })),
);

const answer = new Response();
const offline = createAuth(mock.url, {
  ...box.host,
  async fetch(_, { headers }) {
    assert.equal(headers.get("authorization"), authorization);
    return answer;
  },
});
const init = {
  method: "POST",
  headers: { accept: "application/json" },
  body: '{"id":1,"method":"tools/list"}',
};
const expectOk = async (through) => {
  const response = await through.fetch(mock.url, init);
  assert.equal((await response.json()).result.tools.length, 2);
};
const { inMemory } = await timeSideBySide({
  async inMemory() {
    for (let request = 0; request < BARE_REQUESTS; request++) await offline.fetch(mock.url, init);
  },
});
const whole = await timeSideBySide({
  "A later request": () => expectOk(auth),
  "The first request, which reads the token from the file": () => expectOk(createAuth(mock.url, box.host)),
  "A request that meets a 401: refresh, save, send again": () => {
    mock.access.clear();
    return expectOk(auth);
  },
});
report("The parts", [
  { work: "Adding a valid token, with no network", ms: inMemory / BARE_REQUESTS },
  ...Object.entries(whole).map(([work, ms]) => ({ work, ms })),
]);

await Promise.all(clients.map((client) => client.close()));
mock.close();
await box.dispose();
