import { createAuth } from "@mcpyard/oauth";
import { onTestFinished } from "vitest";
import { sandbox } from "./index.mjs";
import { atTheBrowser, startOAuthMock } from "./oauth-mock.mjs";

export const CREDENTIALS = "~/.local/state/mcpyard/credentials.json";

/** An OAuth mock that lasts until the test ends. */
export async function oauthMock(settings) {
  const mock = await startOAuthMock(settings);
  onTestFinished(mock.close);
  return mock;
}

/** A mock, a throwaway home and an `Auth` for them. `another()` makes one more, as a second process would. */
export async function setUpAuth(settings, options) {
  const [mock, box] = [await oauthMock(settings), sandbox()];
  const another = (more, url = mock.url) => createAuth(url, { ...box.host, ...options, ...more });
  const auth = another();
  return {
    mock,
    box,
    auth,
    another,
    signIn: (how, through = auth) => through.signIn({ ...atTheBrowser, ...how }),
    /** Calls a tool, and resolves to its text. */
    async call(through = auth, name = "hello", signal = undefined) {
      const body = JSON.stringify({ id: 1, method: "tools/call", params: { name } });
      const response = await through.fetch(mock.url, { method: "POST", body, signal });
      return (await response.json()).result.content[0].text;
    },
  };
}

const realNow = Date.now;

/** Moves this process's `Date.now()` on, until the test ends. */
export function passTime(seconds) {
  const offset = Date.now() - realNow() + seconds * 1000;
  // Locks compare the time with that of files, which cannot be moved.
  Date.now = () => realNow() + (/\/lock\.[jt]s:/.test(new Error().stack.split("\n")[2]) ? 0 : offset);
  onTestFinished(() => {
    Date.now = realNow;
  });
}

/** What a promise rejects with. */
export const failure = (promise) =>
  promise.then(
    () => Promise.reject(new Error("It succeeded")),
    (error) => error,
  );
