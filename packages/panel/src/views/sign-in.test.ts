import { sandbox } from "@mcpyard/testing";
import { redirectFrom } from "@mcpyard/testing/oauth-mock";
import { jwt } from "@mcpyard/testing/oauth-providers";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { fillInForms, startOidcServer } from "@mcpyard/testing/oidc-server";
import { KEY, pasted, showPanel } from "@mcpyard/testing/panel-terminal";
import { expect, onTestFinished, test } from "vitest";

async function startSigningIn(url, oauth) {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { corp: { type: "http", url, oauth } } });
  const panel = showPanel({ ...box.host, env: { ...box.env, BROWSER: "true" } });
  await panel.shows(/1 to sign in.*http · needs sign-in/s);
  await panel.press("s", "Sign in at this address");
  return { panel, address: /^http.*?\n\n/ms.exec(panel.screen())[0].replaceAll("\n", "") };
}

async function realProvider() {
  const provider = await startOidcServer();
  onTestFinished(provider.close);
  return provider;
}

test("s signs in with a real provider and connects, and o signs out", async () => {
  const { panel, address } = await startSigningIn((await realProvider()).url);
  await fetch(await fillInForms(address, "someone"));
  await panel.shows(/http · connected · 1 tool.*Signed in to "corp"/s);
  await panel.press("o", /http · needs sign-in.*Signed out of "corp"/s);
});

test("a device sign-in shows its code", async () => {
  const { panel, address } = await startSigningIn((await realProvider()).url, { grant: "device_code" });
  expect(panel.screen()).toContain(`Your code is ${new URL(address).searchParams.get("user_code")}`);
});

test("a pasted redirect signs in, after a wrong one too", async () => {
  const { panel, address } = await startSigningIn((await oauthMock()).url);
  await panel.press("\t", "clipboard");
  expect(panel.terminal.written).toContain(`\x1b]52;c;${btoa(address)}\x07`);
  await panel.press(`nonsense${KEY.enter}`, /> █\n+.+\n(.+\n)*Enter:/);
  await panel.press(pasted(await redirectFrom(address)) + KEY.enter, /^MCP servers.*Signed in to "corp"/s);
  expect(panel.terminal.written).not.toContain("CANARY-access");
});

test("the account shows from the sign-in to the sign-out", async () => {
  const mock = await oauthMock({ tokenAnswer: { id_token: jwt({ email: "user@x.test" }) } });
  const { panel, address } = await startSigningIn(mock.url);
  await fetch(address);
  await panel.shows(/connected.*Account +user@x\.test/s);
  await panel.press("o", "Signed out");
  await expect.poll(() => panel.screen()).not.toContain("user@x.test");
});

test("Esc cancels a sign-in and stops listening for the browser", async () => {
  const mock = await oauthMock();
  const { panel, address } = await startSigningIn(mock.url);
  const redirect = await redirectFrom(address);
  await panel.press(KEY.escape, "http · needs sign-in");
  await expect.poll(() => fetch(redirect).catch(() => "closed")).toBe("closed");
  expect(mock.access.size).toBe(0);
});
