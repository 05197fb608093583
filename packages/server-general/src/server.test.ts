import { mkdirSync, symlinkSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { expect, test } from "vitest";
import { createGeneralServer } from "./index.js";
import { checkTarget } from "./target.js";

async function serve(script = 'printf "%s\\n" "$#" "$1" "$MCPYARD_TOKEN" > "$HOME/opened"') {
  const box = sandbox();
  const opener = script ? ["/bin/sh", "-c", script, "opener"] : [box.path("missing")];
  const server = createGeneralServer({ ...box.host, env: { ...box.env, MCPYARD_TOKEN: "secret" }, opener });
  const { call } = await connectClient("SDK 1.x", server);
  return { box, open: (path) => call("open", { path }) };
}

test("the opener gets one argument that is never an option, and no token", async () => {
  const { box, open } = await serve();
  const odd = box.write("-n $(touch x); a.txt", "");
  const targets = {
    "https://example.invalid/?a=1&b=$(id)": "https://example.invalid/?a=1&b=$(id)",
    'mailto:a@example.invalid?subject="a b"': "mailto:a@example.invalid?subject=%22a%20b%22",
    "-n $(touch x); a.txt": odd,
    "~": box.home,
  };
  for (const [path, opened] of Object.entries(targets)) {
    expect((await open(path)).structuredContent).toEqual({ opened });
    expect(box.read("~/opened")).toBe(`1\n${opened}\n\n`);
  }
});

test("other schemes, and whatever the opener would run, never reach it", async () => {
  const { box, open } = await serve();
  box.write("executable.txt", "", { mode: 0o755 });
  box.write("script", "#!/bin/sh\n");
  box.write("binary", "\x7fELF");
  box.write("launcher.txt", "# Comment\n[Desktop Entry]\n");
  for (const name of ["a.desktop", "a.JAR", "a.bat. "]) box.write(name, "");
  symlinkSync("a.desktop", box.path("link.pdf"));
  const refused = {
    "not an http": [
      `file://${box.home}`,
      "javascript:alert(1)",
      " vscode://x",
      "data:text/html,a",
      "http://",
    ],
    "may not attach": ["mailto:a@example.invalid?Attach=~/.ssh/id"],
    "no such file": ["missing.txt", "--help"],
    "not a file or a folder": ["/dev/null"],
    "would run it": [
      "executable.txt",
      "script",
      "binary",
      "launcher.txt",
      "a.desktop",
      "a.JAR",
      "a.bat. ",
      "link.pdf",
    ],
  };
  for (const [reason, paths] of Object.entries(refused)) {
    for (const path of paths) {
      expect(await open(path), path).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining(reason) }],
      });
    }
  }
  expect(box.exists("~/opened")).toBe(false);
});

test("what runs depends on the system", () => {
  const box = sandbox();
  const source = box.write("a.js", "");
  mkdirSync(box.path("A.app"));
  expect(checkTarget("a.js", box.host, "linux")).toBe(source);
  expect(() => checkTarget("a.js", box.host, "win32")).toThrow("would run it");
  expect(() => checkTarget("A.app", box.host, "darwin")).toThrow("would run it");
  box.write("Plain/Contents/MacOS/main", "");
  box.write("alias", "book\0\0\0\0mark");
  for (const name of ["Plain", "alias"])
    expect(() => checkTarget(name, box.host, "darwin")).toThrow("would run it");
  expect(checkTarget("Plain", box.host, "win32")).toBe(box.path("Plain"));
  box.write("Plain.cmd", "");
  expect(() => checkTarget("Plain", box.host, "win32")).toThrow(".cmd file of the same name");
  expect(() => checkTarget("\\\\server.invalid\\share", box.host, "win32")).toThrow("network path");
});

test("an opener that fails or is missing is an error", async () => {
  expect((await (await serve("exit 3")).open(".")).content[0].text).toContain("failed with status 3");
  expect((await (await serve("")).open(".")).content[0].text).toContain("could not be started");
});
