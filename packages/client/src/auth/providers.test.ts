import { readFileSync } from "node:fs";
import { join } from "node:path";
import { explainError } from "@mcpyard/core";
import { freePort, repoRoot, sandbox } from "@mcpyard/testing";
import { actAs, CLIENT_SECRET, PROVIDERS } from "@mcpyard/testing/oauth-providers";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { loadServers, requireApproved } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { openYard } from "../index.js";
import { signedInAccounts, signIn } from "./index.js";

const page = readFileSync(join(repoRoot, "docs/sign-in.md"), "utf8");
const documented = JSON.parse(/## Providers\n.*?```json\n(.*?)```/s.exec(page)[1]).mcpServers;

/** The provider's mock, and its documented entry with the mock in place of every host. */
async function setUp(name) {
  const mock = actAs(name, await oauthMock({ tools: ["who"] }), new URL(documented[name].url).pathname);
  const entry = JSON.parse(JSON.stringify(documented[name]).replace(/https:\/\/[^/"]+/g, mock.origin));
  if (entry.oauth?.callbackPort) entry.oauth.callbackPort = await freePort();
  const box = sandbox();
  const host = { ...box.host, env: { ...box.env, [`${name.toUpperCase()}_CLIENT_SECRET`]: CLIENT_SECRET } };
  const onPrompt = async ({ url }) => void (await fetch(`${mock.origin}/authorize${new URL(url).search}`));

  async function call() {
    const yard = await openYard(host);
    try {
      return (await yard.connection(name).callTool("who", {})).content[0].text;
    } finally {
      await yard.close();
    }
  }
  function login(oauth) {
    box.write(box.userConfig, { mcpServers: { [name]: { ...entry, oauth } } });
    return signIn(requireApproved(loadServers(host), name), {
      ...host,
      openBrowser: false,
      onPrompt,
      force: true,
    });
  }
  return { mock, entry, host, login, call };
}

test("the manual has an entry for each provider", () => {
  expect(Object.keys(documented).sort()).toEqual(Object.keys(PROVIDERS).sort());
});

test.each(Object.keys(PROVIDERS))("the manual's %s entry signs in, and outlives two tokens", async (name) => {
  const { mock, entry, host, login, call } = await setUp(name);
  const { scopes } = await login(entry.oauth);
  expect(scopes.toSorted().join(" ")).toBe(
    mock.callsTo("/authorize")[0].fields.scope?.split(" ").sort().join(" ") ?? "",
  );
  for (let round = 0; round < 3; round++) {
    expect(await call()).toBe("account 1");
    mock.access.clear();
  }
  expect([...(await signedInAccounts(loadServers(host), host)).values()]).toEqual(
    [mock.signedInAs].filter(Boolean),
  );
});

test.each([
  [
    "entra",
    { clientId: "CLIENT_ID" },
    ["authServerMetadataUrl", "assumePkce", "resource", "authorizationParams"],
  ],
  ["cognito", { clientId: "CLIENT_ID", scopes: "openid" }, ["assumePkce", "resource"]],
  ["atlassian", {}, ["authServerMetadataUrl"]],
  ["auth0", {}, ["authorizationParams"]],
  ["keycloak", {}, ["authorizationParams"]],
])("with %s, copying each error's setting gets through", async (name, oauth, expected) => {
  const { login, call } = await setUp(name);
  const copied = [];
  const attempt = () =>
    login(oauth)
      .then(call)
      .catch((error) => explainError(error));
  for (let said = await attempt(); !said.startsWith("account"); said = await attempt()) {
    const advice = /("\w+": .*?) under "oauth"/.exec(said)?.[1];
    expect(advice && copied.length < expected.length, said).toBe(true);
    const setting = JSON.parse(`{${advice}}`);
    copied.push(...Object.keys(setting));
    Object.assign(oauth, setting);
  }
  expect(copied).toEqual(expected);
});
