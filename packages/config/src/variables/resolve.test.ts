import { escapeTemplate, resolveHost } from "@mcpyard/core";
import { sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEntry, resolveServer, secretValues } from "../index.js";

function resolve(raw, env = {}, { scope = "user", folder = "/work-folder", home = "/home-folder" } = {}) {
  const server = {
    name: "a",
    scope,
    definition: parseEntry(raw).definition,
    folder,
    projectRoot: "/root-folder",
  };
  return resolveServer(server, { env, home });
}

const expand = async (text, env) => (await resolve({ command: "x", args: [text] }, env)).definition.args[0];

test.each([
  ["${A}/${env:A}", "a/a"],
  ["${NO:-${ALSO_NO:-${A}/x}}!", "a/x!"],
  ["${EMPTY:-d}${EMPTY}${NO:-}", "d"],
  ["${A:-${NO}}", "a"],
  ['${NO:-{"k":1}}', '{"k":1}'],
  ["${workspaceFolder}${/}${userHome}", "/root-folder//home-folder"],
  ["${TRICKY}", "${A} $&"],
  ["$${A} $A ${A%x} ${A:-open", "${A} $A ${A%x} ${A:-open"],
  ["${constructor:-own}", "own"],
])("%s expands to %s", async (text, expected) => {
  expect(await expand(text, { A: "a", EMPTY: "", TRICKY: "${A} $&" })).toBe(expected);
});

const awkward = fc.string({ unit: fc.constantFrom("$", "{", "}", "${", ":-", "A", " ", "é") });

test("a variable's value arrives unchanged, and escaped text expands to itself", async () => {
  await fc.assert(
    fc.asyncProperty(awkward, async (text) => {
      expect(await expand("<${NO:-${V}}>", { V: text, A: "wrong" })).toBe(`<${text}>`);
      expect(await expand(escapeTemplate(text), { A: "wrong" })).toBe(text);
    }),
  );
});

test.each([
  ["Bearer ${MY_TOKEN}", "MY_TOKEN"],
  ["Bearer ${env:MY_TOKEN}", "MY_TOKEN"],
  ["Bearer $MY_TOKEN", "MY_TOKEN"],
  ["Bearer ${input:token}", "${input:token}"],
])("the placeholder in %s is never sent", async (value, named) => {
  await expect(resolve({ url: "https://h.invalid", headers: { A: value } })).rejects.toMatchObject({
    code: "VARIABLE_UNSET",
    message: expect.stringContaining(named),
  });
});

test("an empty header is left out, and a line break cannot add one", async () => {
  const raw = { url: "https://h.invalid", headers: { A: "${K:-}" } };
  expect((await resolve(raw)).definition.headers).toEqual({});
  expect((await resolve(raw, { K: "v\n" })).definition.headers).toEqual({ A: "v" });
  await expect(resolve(raw, { K: "v\r\nB: CANARY" })).rejects.toThrow(
    /^"a": the header "A" holds a line break[a-zA-Z ]+$/,
  );
});

test("a child gets the environment, its envFile and its env, but not our own secrets", async () => {
  const box = sandbox();
  box.write(".env", '\ufeffFILE="from file"\r\n# note\r\n  \r\nexport BOTH=file\r\n');
  const raw = { command: "~/bin/x", cwd: "sub", envFile: ".env", env: { BOTH: "entry" } };
  const resolved = await resolve(
    raw,
    { KEEP: "1", MCPYARD_TOKEN: "t", MCPYARD_CLIENT_SECRET: "s" },
    { folder: box.cwd },
  );
  expect(resolved.env).toEqual({
    KEEP: "1",
    FILE: "from file",
    BOTH: "entry",
    CLAUDE_PROJECT_DIR: "/root-folder",
  });
  expect(resolved.cwd).toBe(box.path("sub"));
  expect(resolved.definition.command).toBe("/home-folder/bin/x");
});

test("a project's helper sees only the secrets that it names, and its text is left to the shell", async () => {
  const raw = { url: "https://h.invalid", headersHelper: 'get "${VAULT_TOKEN}"' };
  const env = { VAULT_TOKEN: "v", GITHUB_TOKEN: "g", DATABASE_URL: "postgres://u:p@h/d", LANG: "C" };
  const project = await resolve(raw, env, { scope: "project" });
  expect(project.definition.headersHelper).toBe(raw.headersHelper);
  expect(Object.keys(env).filter((name) => name in project.env)).toEqual(["VAULT_TOKEN", "LANG"]);
  expect((await resolve(raw, env)).env).toMatchObject(env);
});

test("a stored secret reaches the user's own entries and no project's", async () => {
  const { home, env, host } = sandbox();
  await secretValues(resolveHost(host)).set("id", "CANARY");
  const raw = { command: "x", args: ["${secret:id}"] };
  const mine = await resolve(raw, env, { home });
  expect(mine.definition.args).toEqual(["CANARY"]);
  expect(mine.redactor.redact("got CANARY")).toBe("got ***");
  await expect(resolve(raw, env, { home, scope: "project" })).rejects.toMatchObject({
    code: "VARIABLE_UNSET",
  });
});

test("mcp-remote and a shell are left to expand a variable of the entry's own env", async () => {
  const env = { AUTH: "Bearer x" };
  for (const [command, ...args] of [
    ["npx", "mcp-remote", "https://h.invalid", "--header", "Authorization:${AUTH}"],
    ["/bin/bash", "-lc", 'run "${AUTH}"'],
  ]) {
    expect((await resolve({ command, args, env })).definition.args).toEqual(args);
    await expect(resolve({ command, args })).rejects.toMatchObject({ code: "VARIABLE_UNSET" });
  }
  await expect(resolve({ command: "x", args: ["--header", "${AUTH}"], env })).rejects.toMatchObject({
    code: "VARIABLE_UNSET",
  });
});

test("a helper is told its server under Claude Code's names too", async () => {
  expect((await resolve({ url: "https://h.invalid/mcp", headersHelper: "x" })).env).toMatchObject({
    CLAUDE_CODE_MCP_SERVER_NAME: "a",
    CLAUDE_CODE_MCP_SERVER_URL: "https://h.invalid/mcp",
  });
});
