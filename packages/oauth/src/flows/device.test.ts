import { failure, setUpAuth } from "@mcpyard/testing/oauth-setup";
import { expect, test } from "vitest";

async function setUpDevice(device, errors = []) {
  const setup = await setUpAuth();
  const { mock } = setup;
  mock.serverMetadata = { device_authorization_endpoint: `${mock.origin}/device` };
  const verification_uri = `${mock.origin}/activate`;
  mock.intercept = ({ path }) => {
    const answer = { device_code: "d", user_code: "AB-CD", verification_uri, expires_in: 60, interval: 1 };
    if (path === "/device") return Response.json({ ...answer, ...device });
    return (
      path === "/token" && errors.length > 0 && Response.json({ error: errors.shift() }, { status: 400 })
    );
  };
  return setup;
}

test("the device grant polls until the person has answered", async () => {
  const { signIn, call, mock } = await setUpDevice({}, ["authorization_pending"]);
  const prompts = [];
  await signIn({ device: true, onPrompt: (prompt) => void prompts.push(prompt) });
  expect(prompts).toEqual([{ kind: "device", url: `${mock.origin}/activate`, code: "AB-CD" }]);
  expect(mock.callsTo("/token")).toHaveLength(2);
  expect(await call()).toBe("hello done");
});

test.each([
  ["AUTH_REFUSED", {}, ["access_denied"]],
  ["SIGN_IN_TIMEOUT", {}, ["expired_token"]],
  ["URL_UNSAFE", { verification_uri_complete: "file:///nowhere" }, []],
])("the device grant ends with %s", async (code, device, errors) => {
  const { signIn } = await setUpDevice(device, errors);
  expect((await failure(signIn({ device: true, onPrompt() {} }))).code).toBe(code);
});

test("the browser prompt offers the device grant only where it is advertised", async () => {
  const { signIn, mock } = await setUpDevice();
  const onPrompt = ({ deviceAvailable }) => Promise.reject({ deviceAvailable });
  expect(await failure(signIn({ onPrompt }))).toEqual({ deviceAvailable: true });
  mock.serverMetadata = {};
  expect(await failure(signIn({ onPrompt }))).toEqual({ deviceAvailable: false });
  expect((await failure(signIn({ device: true }))).code).toBe("AUTH_UNSUPPORTED");
});
