import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { sandbox } from "@mcpyard/testing";
import { redirectFrom, shownUrl } from "@mcpyard/testing/oauth-mock";
import { CREDENTIALS, oauthMock } from "@mcpyard/testing/oauth-setup";
import { fillInForms, startOidcServer } from "@mcpyard/testing/oidc-server";
import { expect, onTestFinished, test } from "vitest";

function withServers(mcpServers) {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers });
  return box;
}

test("sign in to a real provider, call a tool, outlive the token, and sign out", async () => {
  const server = await startOidcServer({ lifetime: 2 });
  onTestFinished(server.close);
  const box = withServers({ corp: { type: "http", url: server.url } });
  const refused = { code: 1, stderr: expect.stringContaining("mcpyard login corp") };
  expect(await box.run(["call", "corp", "whoami"])).toMatchObject(refused);

  const login = box.start(["login", "corp", "--no-browser"], { input: "" });
  await fetch(await fillInForms(await shownUrl(login), "ada"));
  expect(await login.done).toMatchObject({ code: 0, stdout: 'Signed in to "corp" (scopes: tools)\n' });
  expect(login.output.stderr).toContain("mcpyard login --device corp");

  server.lifetime = 3600;
  await sleep(2000);
  expect(await box.run(["call", "corp", "whoami"])).toMatchObject({ code: 0, stdout: "ada" });
  expect((await box.run(["login", "corp"])).stdout).toContain("Already signed in");
  expect(server.issued).toEqual(["authorization_code", "refresh_token"]);

  expect(await box.run(["logout", "corp"])).toMatchObject({
    code: 0,
    stdout: 'Signed out of "corp"\n',
    stderr: "",
  });
  expect(server.revokedGrants).toBe(1);
  expect(JSON.parse(box.read(CREDENTIALS)).secrets).toEqual({});
  expect(await box.run(["call", "corp", "whoami"])).toMatchObject(refused);
});

test("over SSH, a pasted redirect finishes the sign-in, after a wrong one", async () => {
  const mock = await oauthMock({ challengeScope: "read" });
  const box = withServers({ docs: { url: mock.url } });
  const login = box.start(["login", "docs", "--no-browser"], { env: { MCPYARD_DEBUG: "1" } });
  const redirect = await redirectFrom(await shownUrl(login));
  login.child.stdin.write(`${redirect.replace("state=", "state=x")}\n${redirect}\n`);
  const { code, stdout, stderr } = await login.done;
  expect([code, stdout]).toEqual([0, 'Signed in to "docs" (scopes: read)\n']);
  expect(stderr).toContain("belongs to another sign-in");
  expect(stderr).not.toContain("CANARY");
  expect((await box.run(["call", "docs", "write"])).stderr).toMatch(/scope "write".*mcpyard login docs/s);
});

test("a connection never opens a browser", async () => {
  const mock = await oauthMock();
  const box = withServers({ docs: { url: mock.url } });
  const BROWSER = box.write("~/browser", "#!/bin/sh\ntouch opened\n", { mode: 0o755 });
  expect((await box.run(["tools", "docs"], { env: { BROWSER } })).stderr).toContain("mcpyard login docs");
  expect([box.exists("~/opened"), mock.callsTo("/register")]).toEqual([false, []]);
  box.start(["login", "docs"], { env: { BROWSER } });
  await expect.poll(() => box.exists("~/opened")).toBe(true);
});

test("the secret in the environment goes only to the server that --client-secret names", async () => {
  const mock = await oauthMock({ clients: { ci: { secret: "CANARY-secret" } } });
  const box = withServers({ ci: { url: mock.url, oauth: { clientId: "ci", grant: "client_credentials" } } });
  const env = { MCPYARD_CLIENT_SECRET: "CANARY-secret" };
  expect((await box.run(["login", "ci"], { env })).stderr).toContain("--client-secret");
  expect(mock.callsTo("/token")).toEqual([]);
  expect((await box.run(["login", "ci", "--client-secret"])).code).toBe(2);
  expect((await box.run(["login", "ci", "--client-secret"], { env })).code).toBe(0);
  mock.access.clear();
  expect((await box.run(["call", "ci", "hello"])).stdout).toBe("hello done");
  expect(box.read(box.userConfig)).not.toContain("CANARY");
});

test("a pending entry is not signed in to or out of", async () => {
  const [mock, box] = [await oauthMock(), sandbox()];
  box.write(".mcp.json", { mcpServers: { docs: { type: "http", url: mock.url } } });
  for (const command of ["login", "logout"]) {
    expect(await box.run([command, "docs"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("pending"),
    });
  }
  expect(mock.calls).toEqual([]);
});

test("discovery goes through the proxy", async () => {
  const asked = [];
  const proxy = createServer().on("connect", ({ url }, socket) => {
    asked.push(url);
    socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const mock = await oauthMock({ issuer: "https://auth.example.invalid" });
  const box = withServers({ docs: { url: mock.url } });
  const { stderr } = await box.run(["login", "docs"], {
    env: { https_proxy: `http://127.0.0.1:${proxy.address().port}` },
  });
  expect(new Set(asked), stderr).toEqual(new Set(["auth.example.invalid:443"]));
  expect(stderr).toContain(
    "https://auth.example.invalid/.well-known/openid-configuration could not be reached",
  );
});

test.each(["SIGINT", "SIGTERM"])(
  "%s during a refresh ends the call once the new token is saved",
  async (signal) => {
    const mock = await oauthMock({ tools: ["who"] });
    const box = withServers({ corp: { type: "http", url: mock.url } });
    const login = box.start(["login", "corp", "--no-browser"], { input: "" });
    await fetch(await shownUrl(login));
    await login.done;
    mock.access.clear();
    const call = box.start(["call", "corp", "who"]);
    mock.intercept = async ({ path }) => {
      if (path !== "/token") return;
      mock.intercept = undefined;
      call.child.kill(signal);
      await sleep(300);
    };
    const { code, stdout } = await call.done;
    expect([code === 0, stdout]).toEqual([false, ""]);
    expect((await box.run(["call", "corp", "who"])).stdout).toBe("account 1");
    expect(mock.refreshes()).toHaveLength(1);
  },
);
