import { sandbox } from "@mcpyard/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolveServer } from "./resolve.js";

async function onWindows(words, value = "a b", more = {}) {
  const box = sandbox();
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => platform.mockRestore());
  const [command, ...args] = words;
  const definition = { type: "stdio", command, args, env: {} };
  const server = { name: "s", scope: "user", definition, folder: box.cwd, projectRoot: box.cwd, ...more };
  const resolved = await resolveServer(server, { ...box.host, env: { Value: value } });
  return { box, ...resolved, args: resolved.definition.args, value: resolved.env.MCPYARD_VALUE_1 };
}

test.each([
  ["run ${VALUE}", 'run "$V"'],
  ["run -key=${VALUE}/x; run", 'run "-key=$V/x"; run'],
  ['run "a ${VALUE}"', 'run "a $V"'],
  ["run 'it''s $5 \"${VALUE}\"'", 'run "it\'s `$5 `"$V`""'],
  ["${VALUE}\\server.exe -x", '& "$V\\server.exe" -x'],
  ["run \"$(get '${VALUE}')\"", 'run "$(get "$V")"'],
  ["$env:KEY=${VALUE}; run", '$env:KEY="$V"; run'],
])("PowerShell gets the value in %s through the environment", async (script, expected) => {
  const { args, value } = await onWindows(["pwsh.exe", "-NoProfile", "-Command", script]);
  expect(args.at(-1)).toBe(expected.replace("$V", "${env:MCPYARD_VALUE_1}"));
  expect(value).toBe("a b");
});

test.each([
  [["powershell", "-ExecutionPolicy", "Bypass", "run", "${VALUE}"], true],
  [["PowerShell.exe", "/c", "run", "${VALUE}"], true],
  [["powershell", "-File", "C:/a.ps1", "${VALUE}"], false],
  [["pwsh", "C:/a.ps1", "-c", "${VALUE}"], false],
])("%j has a script: %s", async (words, isScript) => {
  expect((await onWindows(words)).args.includes("a b")).toBe(!isScript);
});

test.each([
  [["run", "${VALUE}"], "plain", "plain"],
  [["run", "${VALUE}"], 'a"&b\\', '"a""&b\\\\"'],
  [["run", "in ${VALUE}"], "a&b", "a&b"],
  [["run ${VALUE}"], "a b", "a b"],
  [["run ${VALUE}"], "a|b", '"a|b"'],
  [["set KEY=${VALUE}&& run"], "a&b", "a^&b"],
])("cmd /c %j gets %s as %s", async (script, given, expected) => {
  const { args, value } = await onWindows(["cmd", "/c", ...script], given);
  expect(args.slice(1)).toEqual(script.map((word) => word.replace("${VALUE}", "%MCPYARD_VALUE_1%")));
  expect(value).toBe(expected);
});

test("a line break, which would end cmd's command, is refused", async () => {
  await expect(onWindows(["cmd", "/c", "run", "${VALUE}"], "a\nb")).rejects.toThrow(
    "${VALUE} holds a line break",
  );
});

test.each([
  [["cmd", "/c", "node server.js"]],
  [["cmd", "/c", "tools\\serve --stdio"]],
  [["cmd", "/c", "echo", "&&", "node", "server.js"]],
  [["powershell", "-c", ".\\serve.ps1"]],
])("a user's %j never runs a repository's file", async (words) => {
  const { box, cwd, args } = await onWindows(words, "", { isVisitor: true });
  expect([cwd, args]).toEqual([box.home, words.slice(1)]);
});
