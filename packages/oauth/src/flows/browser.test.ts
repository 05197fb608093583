import { once } from "node:events";
import { createServer } from "node:net";
import { freePort } from "@mcpyard/testing";
import { redirectFrom } from "@mcpyard/testing/oauth-mock";
import { failure, passTime, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, onTestFinished, test, vi } from "vitest";

const redirects = (mock) => mock.callsTo("/authorize").map(({ fields }) => fields.redirect_uri);

async function occupy(port) {
  const server = createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
}

function recordingBrowser(box) {
  const script = `#!/bin/sh\nprintf '%s\\n' "$MCPYARD_CLIENT_SECRET" "$@" > draft && mv draft opened\n`;
  const BROWSER = box.write("~/browser", script, { mode: 0o755 });
  return { env: { ...box.env, BROWSER, MCPYARD_CLIENT_SECRET: "CANARY" } };
}

test("a working sign-in is kept unless forced, and one that the server ended is not", async () => {
  const { auth, signIn, mock } = await setUpAuth();
  await signIn();
  const first = auth.identity();
  expect((await signIn()).outcome).toBe("already-signed-in");
  expect(auth.identity()).toBe(first);
  await signIn({ force: true });
  expect(auth.identity()).not.toBe(first);
  for (const grant of mock.access.values()) grant.revoked = true;
  expect((await signIn()).outcome).toBe("signed-in");
});

test("the registration is reused on its own port, and made again when that is taken", async () => {
  const { signIn, mock } = await setUpAuth({ tokenAnswer: { refresh_token: undefined } });
  await signIn();
  mock.access.clear();
  await signIn();
  const [first, second] = redirects(mock);
  expect(first).toMatch(/^http:\/\/localhost:\d+\/callback$/);
  expect([second, mock.callsTo("/register").length]).toEqual([first, 1]);

  await occupy(new URL(first).port);
  mock.access.clear();
  expect((await signIn()).outcome).toBe("signed-in");
  expect(mock.callsTo("/register")).toHaveLength(2);
});

test("a registration that the server forgot costs one attempt, not all", async () => {
  const { signIn, mock } = await setUpAuth({ tokenAnswer: { refresh_token: undefined } });
  await signIn();
  passTime(3601);
  mock.access.clear();
  mock.clients = {};
  const giveUp = new AbortController();
  const onPrompt = ({ url }) => fetch(url).then(() => giveUp.abort());
  expect((await failure(signIn({ onPrompt, signal: giveUp.signal }))).code).toBe("CANCELLED");
  expect((await signIn()).outcome).toBe("signed-in");
});

test("a fixed port that is busy is named", async () => {
  const callbackPort = await freePort();
  await occupy(callbackPort);
  const { signIn } = await setUpAuth({}, { callbackPort });
  expect((await failure(signIn())).message).toBe(`The callback port ${callbackPort} is in use`);
});

test("the redirect may have another host and path", async () => {
  const redirectUri = `http://127.0.0.1:${await freePort()}/oauth/done`;
  const { signIn, mock } = await setUpAuth({}, { redirectUri });
  await signIn();
  expect(redirects(mock)).toEqual([redirectUri]);
});

test.each([
  ["as it is", (url) => url],
  ["quoted and wrapped", (url) => ` "${url.replace(/(.{40})/g, "$1\r\n")}" `],
  ["without its scheme, with a fragment", (url) => `${url.slice(7)}#_=_`],
  ["escaped by a shell", (url) => url.replace(/[?=&]/g, "\\$&")],
])("a pasted redirect finishes the sign-in: %s", async (_, copy) => {
  const { signIn, call } = await setUpAuth();
  await signIn({ onPrompt: async ({ url, paste }) => paste(copy(await redirectFrom(url))) });
  expect(await call()).toBe("hello done");
});

test("a wrong state, pasted or sent, neither finishes nor ends the wait", async () => {
  const { signIn, mock } = await setUpAuth();
  await signIn({
    async onPrompt({ url, redirectUri, paste }) {
      const forged = `${redirectUri}?code=forged&state=other`;
      expect(() => paste(forged)).toThrow("belongs to another sign-in");
      expect(() => paste(url)).toThrow("is not the address");
      expect((await fetch(forged)).status).toBe(400);
      paste(await redirectFrom(url));
    },
  });
  expect(mock.callsTo("/token")).toHaveLength(1);
});

test.each([
  { iss: undefined },
  { iss: "https://other.example.test" },
  { iss: "https://other.example.test", error: "access_denied", error_description: "CANARY" },
])("an answer from another issuer is neither redeemed nor shown: %j", async (authorizationAnswer) => {
  const { signIn, mock } = await setUpAuth({ authorizationAnswer });
  const error = await failure(signIn());
  expect(error.code).toBe("AUTH_RESPONSE_INVALID");
  expect(error.message).not.toContain("CANARY");
  expect(mock.callsTo("/token")).toEqual([]);
});

test("a server's error text stays text, on the page and in the error", async () => {
  const error_description = "<script>alert(1)</script>\u001b[2J";
  const { signIn } = await setUpAuth({ authorizationAnswer: { error: "access_denied", error_description } });
  let page;
  const onPrompt = ({ url }) => {
    page = fetch(url).then((response) => response.text());
  };
  expect((await failure(signIn({ onPrompt }))).message).toContain("</script>\\u001b[2J");
  expect(await page).toContain("&#60;script&#62;alert(1)");
  expect(await page).not.toContain("<script");
});

test.each([
  [{ authorization_endpoint: "file:///nowhere" }, "URL_UNSAFE"],
  [{ authorization_endpoint: "javascript:alert(1)" }, "URL_UNSAFE"],
  [{ authorization_endpoint: "http://auth.example.test/authorize" }, "URL_UNSAFE"],
  [{ authorization_endpoint: "https://trusted.example.test@auth.example.test/" }, "URL_UNSAFE"],
  [{ code_challenge_methods_supported: undefined }, "AUTH_UNSUPPORTED"],
  [{ code_challenge_methods_supported: ["plain"] }, "AUTH_UNSUPPORTED"],
])("nothing is shown or opened for %j", async (serverMetadata, code) => {
  const { another, box } = await setUpAuth({ serverMetadata });
  const onPrompt = vi.fn();
  expect((await failure(another(recordingBrowser(box)).signIn({ onPrompt }))).code).toBe(code);
  expect(onPrompt).not.toHaveBeenCalled();
  expect(box.exists("~/opened")).toBe(false);
});

test("the browser gets the URL as one argument, with no shell and none of our secrets", async () => {
  const { another, box, mock, signIn } = await setUpAuth();
  mock.serverMetadata = { authorization_endpoint: `${mock.origin}/'$(touch$IFS'marker')&";?a=1&b=2` };
  const stop = new AbortController();
  let shown;
  const onPrompt = ({ url }) => {
    shown = url;
  };
  const done = failure(
    signIn({ openBrowser: true, onPrompt, signal: stop.signal }, another(recordingBrowser(box))),
  );
  await expect.poll(() => box.exists("~/opened")).toBe(true);
  expect(box.read("~/opened")).toBe(`\n${shown}\n`);
  expect(box.exists("~/marker")).toBe(false);
  stop.abort();
  await done;
});

test("cancelling and timing out both free the port", async () => {
  const callbackPort = await freePort();
  const { signIn } = await setUpAuth({}, { callbackPort });
  const stop = new AbortController();
  expect((await failure(signIn({ signal: stop.signal, onPrompt: () => stop.abort() }))).code).toBe(
    "CANCELLED",
  );
  expect((await failure(signIn({ timeoutMs: 200, onPrompt() {} }))).code).toBe("SIGN_IN_TIMEOUT");
  expect((await signIn()).outcome).toBe("signed-in");
});
