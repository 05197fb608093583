import { statSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { openCredentialStore } from "./index.js";

const FILE = "~/.local/state/mcpyard/credentials.json";

test("without a keychain, secrets live in a private file", async () => {
  const box = sandbox();
  const store = openCredentialStore(box.host);
  await Promise.all([store.set("a", "one"), store.set("b", "two")]);
  await store.delete("b");
  expect(await openCredentialStore(box.host).get("a")).toBe("one");
  expect(await store.get("b")).toBeUndefined();
  expect(await store.get("constructor")).toBeUndefined();
  expect(statSync(box.path(FILE)).mode & 0o777).toBe(0o600);
  expect(statSync(box.path("~/.local/state/mcpyard")).mode & 0o777).toBe(0o700);
});

test.each([
  ["STATE_CORRUPT", '{"version":1,"secrets":{"a":CANARY'],
  ["STATE_TOO_NEW", '{"version":2,"vault":"CANARY"}'],
])("%s: the file is kept and not quoted", async (code, text) => {
  const box = sandbox();
  box.write(FILE, text);
  const error = await openCredentialStore(box.host)
    .set("a", "b")
    .catch((thrown) => thrown);
  expect(error.code).toBe(code);
  expect(error.message).not.toContain("CANARY");
  expect(box.read(FILE)).toBe(text);
});
