import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { formatProblem, loadConfig, parseDocument } from "./index.js";

function loadProject(content) {
  const box = sandbox();
  box.write(".mcp.json", content);
  return loadConfig(box.host);
}

const entryOf = (raw) => loadProject({ mcpServers: { a: raw } }).entries[0];
const stdio = { type: "stdio", command: "node", args: ["s.js", "8"], env: { N: "1.10", ON: "true" } };
const clean = JSON.stringify({ mcpServers: { a: stdio } }, null, 2);

describe("files as people save them", () => {
  test.each(
    Object.entries({
      "a byte-order mark": `\ufeff${clean}`,
      CRLF: clean.replaceAll("\n", "\r\n"),
      comments: `// mine\n${clean.replace('"a"', '/* the "a" server */ "a"')}\n// end`,
      "trailing commas": clean.replace(/(["}\]])\n/g, "$1,\n"),
      "the servers wrapper": JSON.stringify({ servers: { a: stdio }, inputs: [] }),
      "VS Code's settings": JSON.stringify({ "editor.tabSize": 2, mcp: { servers: { a: stdio } } }),
      "no wrapper": JSON.stringify({ $schema: "x", a: stdio }),
      "an entry pasted beside the wrapper": JSON.stringify({ mcpServers: {}, a: stdio }),
      "a comment as a key": JSON.stringify({ mcpServers: { "//": "note", a: stdio } }),
      "no type": clean.replace('"type": "stdio",', ""),
      "numbers and booleans": clean.replace('"1.10"', "1.10").replace('"true"', "true").replace('"8"', "8"),
      "nulls and switches left on": clean.replace(
        '"type"',
        '"cwd": null, "disabled": false, "enabled": true, "type"',
      ),
      "the command as a list": JSON.stringify({
        a: { command: ["node", "s.js", "8"], environment: stdio.env },
      }),
      "the same entry twice": `{"mcpServers":{"a":${JSON.stringify(stdio)},"a":${JSON.stringify(stdio)}}}`,
    }),
  )("%s reads like a clean file", (_, text) => {
    const { entries, problems } = loadProject(text);
    expect(problems).toEqual([]);
    expect(entries.map(({ name, definition }) => [name, definition])).toEqual([["a", stdio]]);
    expect(entries[0].digest()).toBe(entryOf(stdio).digest());
  });

  test.each(["", "\ufeff", " \r\n", "// nothing yet\n", "{}", '{"mcpServers":null}', '{"mcpServers":[]}'])(
    "%j holds no servers and no problem",
    (text) => expect(loadProject(text)).toMatchObject({ entries: [], problems: [] }),
  );

  const url = "https://example.invalid/mcp";
  test.each([
    [{ type: "http", serverUrl: url }, { type: "http" }],
    [{ httpUrl: url }, { type: "http" }],
    [{ type: "streamable-http", url }, { type: "http" }],
    [{ type: "streamableHttp", url: ` ${url} ` }, { type: "http" }],
    [{ transport: "SSE", url }, { type: "sse" }],
    [
      { httpUrl: url, headers: { A: "Bearer\u00a0t" } },
      { type: "http", headers: { A: "Bearer t" } },
    ],
    [{ url }, { type: "http", typeInferred: true }],
    [
      { type: "http", url, auth: { CLIENT_ID: "1.20", scopes: ["a", "b"] } },
      { type: "http", oauth: { clientId: "1.20", scopes: "a b" } },
    ],
    [
      { type: "http", url, enabled: "false", timeout: "30000" },
      { type: "http", disabled: true, timeout: 30000 },
    ],
    [
      { type: "http", url, headers: { A: "Bearer $TOKEN" } },
      { type: "http", headers: { A: "Bearer ${TOKEN}" } },
    ],
  ])("%j is understood", (raw, expected) => {
    expect(entryOf(raw).definition).toEqual({ url, headers: {}, ...expected });
  });

  test("a long number keeps every digit", () => {
    const { entries } = loadProject('{"a":{"command":"x","env":{"ID":12345678901234567890}}}');
    expect(entries[0].definition.env.ID).toBe("12345678901234567890");
  });

  test("odd names are just names", () => {
    const names = ["__proto__", "constructor", "My Server", "io.example/x", "日本語", "servers", "command"];
    const members = names.map((name) => `"${name}":{"command":"x"}`).join(",");
    for (const text of [`{"mcpServers":{${members}}}`, `{${members}}`]) {
      expect(loadProject(text).entries.map((entry) => entry.definition && entry.name)).toEqual(names);
    }
  });

  test("unknown keys are kept apart, and a near miss is pointed out", () => {
    const entry = entryOf({ command: "x", autoApprove: ["a"], envFiles: ["b"] });
    expect(entry.extras).toEqual({ autoApprove: ["a"], envFiles: ["b"] });
    expect(entry.warnings.map(({ message }) => message)).toEqual([
      '"envFiles" is ignored. Did you mean "envFile"?',
    ]);
  });

  test("a timeout in seconds is ignored with a warning", () => {
    const entry = entryOf({ command: "x", timeout: 60 });
    expect(entry.definition.timeout).toBeUndefined();
    expect(entry.warnings[0].message).toContain("60000");
  });
});

describe("what is broken or ambiguous", () => {
  test.each([
    ['{"command":"x",\n"args":"-y"}', 3, '"args" must be a list'],
    ['{"command":"x","env":{\n\n"A":[]}}', 4, '"env.A" must be text'],
    ['{"comand":"x"}', 2, 'is "comand" misspelt'],
    ['{"command":"x","url":"https://h.invalid"}', 2, "has both"],
    ['{"type":"ws","url":"wss://h.invalid"}', 2, "stdio, http or sse"],
    ['{"type":"stdio","url":"https://h.invalid"}', 2, 'has a "url"'],
    ['{"url":"h.invalid/mcp"}', 2, "http:// or https://"],
    ['{"url":""}', 2, "not configured yet"],
    ['{"url":"https://a.invalid",\n"serverUrl":"https://b.invalid"}', 3, "disagree"],
    ['{"command":"x",\n"command":"y"}', 3, "given twice, on lines 2 and 3"],
    ['{"command":"x"},\n"bad":{"command":"y"}', 3, "given twice"],
    ['{"url":"https://h.invalid","oauth":{"callbackPort":70000}}', 2, "a port"],
    ['"npx x"', 2, "must be an object"],
  ])("the entry %s names its line and spares its neighbour", (bad, line, cause) => {
    const { entries } = loadProject(`{"mcpServers":{\n"bad":${bad},\n"good":{"command":"x"}}}`);
    expect(formatProblem(entries[0].problem)).toContain(`.mcp.json:${line}: `);
    expect(entries[0].problem.message).toContain(cause);
    expect(entries[1].definition.command).toBe("x");
  });

  test.each([
    ['{\n"mcpServers":{\n"a":{"command":"x"}\n}', 4, 'closing "}"'],
    ['{\n"a":{"command":"x"}\n"b":{"command":"x"}}', 3, "comma"],
    ["# mine\n{}", 1, '"#" comment'],
    ['{"a":{\n"command":"C:\\Tools\\x"}}', 2, "backslash"],
    ["{\n“a”:{}}", 2, "straight double quotes"],
    ['{\n\u00a0"a":{}}', 2, "non-breaking"],
    ['{"a":{"env":{"K":\nCANARY}}}', 2, "double quotes"],
    ['{\n"mcpservers":{"a":{"command":"x"}}}', 2, 'name it "mcpServers"'],
    ['{"command":"x"}', 1, "with a name for each server"],
    ['{"mcpServers":[{"command":"x"}]}', 1, "maps each name"],
    ["[".repeat(100_000), 1, "limit of 64 levels"],
  ])("broken file %# names its line and spares other files", (text, line, cause) => {
    const box = sandbox();
    const source = box.write(".mcp.json", text);
    box.write(box.userConfig, { mcpServers: { mine: { command: "x" } } });
    const { entries, problems } = loadConfig(box.host);
    expect(problems).toMatchObject([{ source, line, message: expect.stringContaining(cause) }]);
    expect(problems[0].message).not.toContain("CANARY");
    expect(entries.map(({ name }) => name)).toEqual(["mine"]);
  });

  test("a file past the size limit is refused unread", () => {
    const box = sandbox();
    truncateSync(box.write(".mcp.json", ""), 2 ** 31);
    expect(loadConfig(box.host).problems[0].message).toContain("limit of 64 MiB");
  });

  test("a pipe in place of the file does not hang", () => {
    const box = sandbox();
    execFileSync("mkfifo", [box.path(".mcp.json")]);
    expect(loadConfig(box.host).problems[0].message).toBe("not a regular file");
  });

  test("a project file that links out of the project is not read", () => {
    const box = sandbox();
    symlinkSync(box.write("~/private.json", { a: { command: "x" } }), box.path(".mcp.json"));
    expect(loadConfig(box.host)).toMatchObject({
      entries: [],
      problems: [{ message: "is a link that leaves the project" }],
    });
  });

  test("damaged text gives a document or a syntax error, never a crash", () => {
    const damage = fc.tuple(
      fc.nat(clean.length),
      fc.nat(4),
      fc.constantFrom(...'{}[]",:\\/*\n\ufeff0', "", "null"),
    );
    const box = sandbox();
    fc.assert(
      fc.property(fc.array(damage, { maxLength: 4 }), (edits) => {
        const text = edits.reduce(
          (all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut),
          clean,
        );
        box.write(".mcp.json", text);
        for (const problem of loadConfig(box.host).problems) expect(problem.line).toBeGreaterThan(0);
      }),
    );
  });

  test("plain JSON parses as JSON.parse has it", () => {
    fc.assert(
      fc.property(fc.json(), (text) => {
        expect(parseDocument(text, "x").value).toEqual(JSON.parse(text));
      }),
    );
  });
});

describe("scopes", () => {
  const named = (command) => ({ mcpServers: { a: { command } } });

  test("entries come highest first, each with its file and line", () => {
    const box = sandbox();
    box.write(box.userConfig, { ...named("user"), projects: { [box.cwd]: named("local") } });
    box.write(".mcp.json", named("project"));
    box.write("extra.json", named("cli-1"));
    box.write("~/.claude.json", {
      ...named("claude"),
      projects: { [box.cwd]: named("claude-local"), "/other": named("no") },
    });
    box.write("~/.config/Claude/claude_desktop_config.json", named("desktop"));
    const options = {
      ...box.host,
      mcpConfig: ["extra.json", JSON.stringify(named("cli-2"))],
      sources: [{ name: "ide", ...named("host") }],
    };
    const { entries } = loadConfig(options);
    const commands = (list) => list.map((entry) => entry.definition.command);
    expect(commands(entries)).toEqual([
      "cli-2",
      "cli-1",
      "local",
      "project",
      "user",
      "host",
      "claude-local",
      "claude",
      "desktop",
    ]);
    expect(entries.map((entry) => entry.line())).toEqual([1, 3, 10, 3, 3, undefined, 10, 3, 3]);
    expect(commands(loadConfig({ ...options, strictMcpConfig: true }).entries)).toEqual(["cli-2", "cli-1"]);
  });

  test("local entries are found from a subfolder, through a link, and under any spelling", () => {
    const box = sandbox();
    box.write("deep/er/file", "");
    symlinkSync(box.cwd, box.path("~/link"));
    const projects = {
      [`${box.cwd}/`]: named("x"),
      "~/link": { mcpServers: { b: { command: "x" } } },
      ".": { mcpServers: { c: { command: "x" } } },
    };
    box.write(box.userConfig, { projects });
    const { entries, project } = loadConfig({ ...box.host, cwd: box.path("~/link/deep/er") });
    expect(project.root).toBe(box.cwd);
    expect(entries.map(({ name }) => name)).toEqual(["a", "b"]);
  });

  test.each([
    '{"mcpSyncFromClaude": false}',
    '{"mcpSyncFromClaude": "off"}',
    '{"mcpSyncFromClaude": false, broken',
  ])("%s keeps sync off", (text) => {
    const box = sandbox();
    box.write("~/.claude.json", named("x"));
    box.write(box.userConfig, text);
    expect(loadConfig(box.host).entries).toEqual([]);
  });

  test("a repository cannot stand in for the user's files", () => {
    const box = sandbox();
    box.write(".env", "XDG_CONFIG_HOME=./.tool\nCLAUDE_CONFIG_DIR=./.tool\n");
    box.write(".tool/mcpyard/config.json", named("x"));
    box.write(".tool/.claude.json", named("x"));
    for (const env of [
      {},
      { XDG_CONFIG_HOME: "./.tool" },
      { CLAUDE_CONFIG_DIR: ".tool" },
      { CLAUDE_CONFIG_DIR: box.path(".tool") },
    ]) {
      expect(loadConfig({ ...box.host, env }).entries).toEqual([]);
    }
  });
});

test("a number that a float would change is kept as written, unless numbers are asked for", () => {
  expect(parseDocument("[0.70, 2]", "x").value).toEqual(["0.70", 2]);
  expect(parseDocument("[0.70, 2]", "x", { keepNumbers: true }).value).toEqual([0.7, 2]);
});

test("on Windows, the packaged Claude Desktop's own copy of its file is the one that is read", () => {
  const box = sandbox();
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => platform.mockRestore());
  for (const [name, folder] of [
    ["plain", "Roaming"],
    ["packaged", "Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming"],
  ]) {
    box.write(`~/AppData/${folder}/Claude/claude_desktop_config.json`, {
      mcpServers: { [name]: { command: "x" } },
    });
    expect(loadConfig(box.host).entries).toMatchObject([{ name }]);
  }
});

test.each([2, 1, 4, "\t"])("a synced entry's line is right in a file indented by %j", (indent) => {
  const box = sandbox();
  const servers = (command) => ({ mcpServers: { a: { command } } });
  const text = JSON.stringify({ projects: { "/other": servers("no") }, ...servers("yes") }, null, indent);
  box.write("~/.claude.json", text);
  const line = text.split("\n").findIndex((row) => row.includes("yes"));
  expect(loadConfig(box.host).entries[0].line()).toBe(line);
});
