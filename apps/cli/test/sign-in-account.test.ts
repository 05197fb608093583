import { sandbox } from "@mcpyard/testing";
import { shownUrl } from "@mcpyard/testing/oauth-mock";
import { jwt } from "@mcpyard/testing/oauth-providers";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { expect, test } from "vitest";

test("login, list and get name the account of each entry at one URL", async () => {
  const reshape = (answer, { account }) => ({ ...answer, id_token: jwt({ email: `u${account}@x.test` }) });
  const [box, { url }] = [sandbox(), await oauthMock({ reshape })];
  box.write(box.userConfig, { mcpServers: { work: { url }, personal: { url }, spare: { url } } });
  for (const [index, name] of ["work", "personal"].entries()) {
    const login = box.start(["login", name, "--no-browser"], { input: "" });
    await fetch(await shownUrl(login));
    expect((await login.done).stdout).toBe(`Signed in to "${name}" as u${index + 1}@x.test\n`);
  }
  const listed = JSON.parse((await box.run(["list", "--json"])).stdout);
  expect(Object.fromEntries(listed.map(({ name, account }) => [name, account]))).toEqual({
    work: "u1@x.test",
    personal: "u2@x.test",
  });
  expect((await box.run(["list"])).stdout).toMatch(/^work .*\(as u1@x\.test\)$/m);
  expect((await box.run(["get", "personal"])).stdout).toMatch(/account +u2@x\.test/);
});
