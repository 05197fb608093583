import { describe, expect, test } from "vitest";
import { parseEntry } from "../entry/definition.js";
import { clientServerName, fromClientEntry, inlineToml, toClientEntry } from "./index.js";

const surroundings = { home: "/home/u", projectRoot: "/work/app", env: { IS_SET: "1" } };
const to = (client, raw) => toClientEntry(client, parseEntry(raw).definition, surroundings);
const paths = ({ losses }) => losses.map(({ path }) => path);

const stdio = { command: "node", args: ["s.js"], env: { KEY: "${KEY}", MODE: "fast" } };
const remote = { type: "http", url: "https://a.test/mcp", headers: { Authorization: "Bearer ${TOKEN}" } };
const editorEnv = { KEY: "${env:KEY}", MODE: "fast" };
const editorHeaders = { Authorization: "Bearer ${env:TOKEN}" };

describe("writing", () => {
  test.each([
    ["claude", { type: "stdio", ...stdio }, remote],
    ["cursor", { ...stdio, env: editorEnv }, { url: remote.url, headers: editorHeaders }],
    ["vscode", { type: "stdio", ...stdio, env: editorEnv }, { ...remote, headers: editorHeaders }],
    ["windsurf", { ...stdio, env: editorEnv }, { serverUrl: remote.url, headers: editorHeaders }],
    ["gemini", stdio, { httpUrl: remote.url, headers: remote.headers }],
    [
      "codex",
      { ...stdio, env: { MODE: "fast" }, env_vars: ["KEY"] },
      { url: remote.url, bearer_token_env_var: "TOKEN" },
    ],
    [
      "opencode",
      { type: "local", command: ["node", "s.js"], environment: { KEY: "{env:KEY}", MODE: "fast" } },
      { type: "remote", url: remote.url, headers: { Authorization: "Bearer {env:TOKEN}" } },
    ],
  ])("%s gets its own keys and variable syntax", (client, expectedStdio, expectedRemote) => {
    expect(to(client, stdio)).toEqual({ entry: expectedStdio, losses: [], requiredEnv: {} });
    expect(to(client, remote)).toEqual({ entry: expectedRemote, losses: [], requiredEnv: {} });
  });

  test("Claude Desktop reaches a remote server through mcp-remote, with header values out of its arguments", () => {
    expect(to("claude-desktop", { ...remote, headers: { "X-Key": "abc" } }).entry).toEqual({
      command: "npx",
      args: ["-y", "mcp-remote", remote.url, "--transport", "http-only", "--header", "X-Key:${MCP_HEADER_1}"],
      env: { MCP_HEADER_1: "abc" },
    });
  });

  test("a timeout is converted, or reported where the client has none", () => {
    const entry = { command: "x", timeout: 90_500 };
    expect(to("codex", entry).entry.tool_timeout_sec).toBe(90.5);
    expect(to("gemini", entry).entry.timeout).toBe(90_500);
    expect(paths(to("cursor", entry))).toEqual(["timeout"]);
  });

  test("Codex names the variables that its own environment must hold", () => {
    const renamed = to("codex", { command: "x", env: { A: "${B}" } });
    expect(renamed).toMatchObject({ entry: { env_vars: ["A"] }, requiredEnv: { A: "${B}" } });
    expect(paths(renamed)).toEqual(["env.A"]);
    expect(to("codex", { ...remote, headers: { "X-Key": "Key ${K}" } })).toMatchObject({
      entry: { env_http_headers: { "X-Key": "K_X_KEY" } },
      requiredEnv: { K_X_KEY: "Key ${K}" },
    });
  });

  test("without defaults, a variable that is set stays and one that is not gives way", () => {
    const result = to("cursor", { command: "x", args: ["${IS_SET:-a}", "${NOT_SET:-b}"] });
    expect(result.entry.args).toEqual(["${env:IS_SET}", "b"]);
    expect(paths(result)).toEqual(["args.0", "args.1"]);
  });

  test("folders are written out where the client has no placeholder", () => {
    const entry = { command: "~/bin/x", args: ["${workspaceFolder}/a"] };
    expect(to("codex", entry).entry).toEqual({ command: "/home/u/bin/x", args: ["/work/app/a"] });
    expect(to("cursor", entry).entry).toEqual({ command: "${userHome}/bin/x", args: entry.args });
  });

  test.each([
    ["codex", { type: "sse", url: "https://a.test/sse" }, "type"],
    ["codex", { command: "x", args: ["${A}"] }, "args.0"],
    ["claude-desktop", stdio, "env.KEY"],
    ["claude", { command: "x", env: { A: "${secret:id}" } }, "env.A"],
    ["claude", { command: "x", args: ["$${HOME}"] }, "args.0"],
    ["gemini", { command: "x", args: ["a$HOME"] }, "args.0"],
    ["vscode", { command: "x", args: ["$${command:run}"] }, "args.0"],
    ["opencode", { ...remote, headers: { A: "{file:~/.ssh/id}" } }, "headers.A"],
  ])("%s gets no entry that would mean something else: %j", (client, raw, path) => {
    const result = to(client, raw);
    expect([result.entry, paths(result)]).toEqual([undefined, [path]]);
  });

  test("names are made legal", () => {
    expect(clientServerName("codex", "my files.v2")).toBe("my-files-v2");
    expect(clientServerName("opencode", "{file:x}")).toBe("-file-x-");
    expect(clientServerName("cursor", "my files")).toBe("my files");
  });

  test("inline TOML quotes what needs it", () => {
    expect(inlineToml({ a: ['"\n\x7f'], "b.c": { d: 1.5 } })).toBe(
      '{ a = ["\\"\\n\\u007f"], "b.c" = { d = 1.5 } }',
    );
  });
});

describe("reading", () => {
  test("Gemini's url alone is HTTP and then SSE, and its bare variables are variables", () => {
    expect(fromClientEntry("gemini", { url: "https://a.test/x?k=$KEY", trust: true })).toEqual({
      definition: { type: "http", typeInferred: true, url: "https://a.test/x?k=${KEY}", headers: {} },
      losses: [{ path: "trust", reason: expect.any(String) }],
    });
  });

  test.each([90, "90"])("Codex's timeout of %j is in seconds", (tool_timeout_sec) => {
    expect(fromClientEntry("codex", { command: "x", tool_timeout_sec }).definition.timeout).toBe(90_000);
  });

  test("a prompt of VS Code's becomes a variable", () => {
    const result = fromClientEntry("vscode", { command: "x", env: { A: "${input:api-key}" } });
    expect([result.definition.env, paths(result)]).toEqual([{ A: "${API_KEY}" }, ["env.A"]]);
  });

  test("text that the client takes literally stays literal, and cannot ask for a stored secret", () => {
    expect(fromClientEntry("codex", { command: "x", args: ["${A}"] }).definition.args).toEqual(["$${A}"]);
    expect(fromClientEntry("cursor", { command: "x", args: ["${secret:a}"] }).definition.args).toEqual([
      "$${secret:a}",
    ]);
  });

  test("mcp-remote is unwrapped only when all of its command line is understood", () => {
    const args = ["mcp-remote@latest", "https://a.test/mcp", "--header", "Authorization: Bearer ${T}"];
    expect(
      fromClientEntry("claude-desktop", { command: "npx", args, env: { T: "abc" } }).definition,
    ).toMatchObject({
      url: "https://a.test/mcp",
      headers: { Authorization: "Bearer abc" },
    });
    const unknown = { command: "npx", args: [...args, "--debug"] };
    expect(fromClientEntry("claude-desktop", unknown).definition.command).toBe("npx");
  });

  test.each([null, "x", {}, { url: "unix:///tmp/a.sock" }, { command: 5 }])("%j gives a reason", (raw) => {
    expect(fromClientEntry("vscode", raw)).toEqual({ losses: [expect.anything()] });
  });
});

test.each(["claude", "cursor", "codex", "opencode"])("%s leaves mcp-remote its own variable", (client) => {
  const args = ["mcp-remote", "https://h.invalid", "--header", "Authorization:${AUTH}"];
  const definition = { type: "stdio", command: "npx", args, env: { AUTH: "x" } };
  const { entry } = toClientEntry(client, definition, { home: "/h", projectRoot: "/p" });
  expect((entry.args ?? entry.command).at(-1)).toBe("Authorization:${AUTH}");
});
