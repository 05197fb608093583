import { sandbox } from "@mcpyard/testing";
import { launchChromium } from "@mcpyard/testing/chromium";
import { shownUrl } from "@mcpyard/testing/oauth-mock";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { startOidcServer } from "@mcpyard/testing/oidc-server";
import { afterAll, expect, onTestFinished, test } from "vitest";

const browser = await launchChromium();
afterAll(() => browser.close());

async function startLogin(url) {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { corp: { type: "http", url } } });
  const login = box.start(["login", "corp", "--no-browser"]);
  const address = await shownUrl(login);
  const page = await browser.newPage();
  await page.goto(address);
  return { box, login, page };
}

test("a person signs in to a real provider in Chromium, and lands on our page", async () => {
  const server = await startOidcServer();
  onTestFinished(server.close);
  const { box, login, page } = await startLogin(server.url);
  await page.fill("[name=login]", "ada");
  await page.fill("[name=password]", "any");
  await page.getByRole("button", { name: "Sign-in" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.waitForURL(/^http:\/\/localhost:\d+\/callback/);
  expect(await page.innerText("main")).toContain('You are signed in to "corp"');
  expect((await login.done).code).toBe(0);
  expect((await box.run(["call", "corp", "whoami"])).stdout).toBe("ada");
});

test("a server's error shows on the page as text", async () => {
  const markup = '<img src=x onerror="document.title=1"><b>no</b>';
  const mock = await oauthMock({
    authorizationAnswer: { error: "access_denied", error_description: markup },
  });
  const { login, page } = await startLogin(mock.url);
  expect(await page.innerText("p")).toContain(markup);
  expect([await page.title(), await page.locator("img, b").count()]).toEqual(["Sign-in failed", 0]);
  expect((await login.done).code).toBe(1);
});
