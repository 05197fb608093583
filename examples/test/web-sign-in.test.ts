import { join } from "node:path";
import { freePort, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { fillInForms, startOidcServer } from "@mcpyard/testing/oidc-server";
import { expect, onTestFinished, test } from "vitest";

test("a sign-in to a real provider begins in one process, and finishes in another after the first has gone", async () => {
  const [box, provider] = [sandbox(), await startOidcServer()];
  onTestFinished(provider.close);
  async function startInstance() {
    const port = `${await freePort()}`;
    const args = [provider.url, port, "https://app.example.test", box.path("store")];
    const example = join(repoRoot, "examples/web-sign-in.mjs");
    const { child, output, done } = startProcess(process.execPath, [example, ...args], { env: box.env });
    onTestFinished(() => void child.kill());
    await expect.poll(() => output.stdout).toContain("Listening");
    return {
      get: (path, user) =>
        fetch(`http://127.0.0.1:${port}${path}`, { headers: { "x-user": user }, redirect: "manual" }),
      stop: () => child.kill() && done,
    };
  }
  const [first, second] = [await startInstance(), await startInstance()];
  const text = async (path, user) => (await second.get(path, user)).text();

  const atProvider = (await first.get("/connect", "u1")).headers.get("location");
  await first.stop();
  const { pathname, search } = new URL(await fillInForms(atProvider, "account"));
  expect(await text(pathname + search, "u2")).toContain("No sign-in");
  expect(await text(pathname + search, "u1")).toBe("signed-in");
  expect(await text(pathname + search, "u1")).toContain("No sign-in");
  expect(await text("/tools", "u1")).toBe("whoami");
  expect(await text("/tools", "u2")).toContain("needs sign-in");
  expect(box.exists("~/.local/state")).toBe(false);
});
