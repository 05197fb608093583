import { statSync, symlinkSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addServer, addServers, loadConfig, parseDocument, removeServer } from "./index.js";
import { removeKey, setKeys } from "./jsonc/edit.js";

const inProject = (box) => ({ ...box.host, scope: "project" });
const entry = { command: "x" };

test("an add and its removal keep the mark, comments, tabs, line ends and unknown keys", async () => {
  const box = sandbox();
  const lines = (...middle) =>
    ["\ufeff{ /* note */", '\t"theme": "dark",', '\t"mcpServers": {', ...middle, "\t},", "}"].join("\r\n");
  const a = '\t\t"a": {"command": "x", "env": {"T": "${TOKEN}", "D": "${DIR:-${HOME}/x}"}}';
  const before = lines("\t\t// about a", `${a} // after a`);
  box.write(".mcp.json", before);
  await addServer("b", entry, { ...inProject(box), env: { TOKEN: "CANARY" } });
  const b = [
    '\t\t"b": {',
    '\t\t\t"type": "stdio",',
    '\t\t\t"command": "x",',
    '\t\t\t"args": [],',
    '\t\t\t"env": {}',
    "\t\t}",
  ];
  expect(box.read(".mcp.json")).toBe(lines("\t\t// about a", `${a}, // after a`, ...b));
  await removeServer("b", inProject(box));
  expect(box.read(".mcp.json")).toBe(before);
});

test("removing an entry keeps the next one's comment", () => {
  expect(removeKey('{\n  "a": 1,\n  // about b\n  "b": 2\n}', "x", ["a"])).toBe(
    '{\n  // about b\n  "b": 2\n}',
  );
});

test.each([
  ['{"servers":{}}', ["servers", "b"]],
  ['{"a":{"command":"x"}}', ["b"]],
  ["// soon", ["mcpServers", "b"]],
  ['{"mcpServers":null}', ["mcpServers", "b"]],
])("a new entry joins the shape of %s", async (text, path) => {
  const box = sandbox();
  box.write(".mcp.json", text);
  await addServer("b", entry, inProject(box));
  expect(loadConfig(box.host).entries.at(-1).path).toEqual(path);
});

test.each(['{"mcpServers":{"a":{"command":"x"}}', "# note\n{}", "[1]", '{"mcpServers":"x"}'])(
  "%j is never overwritten",
  async (text) => {
    const box = sandbox();
    box.write(".mcp.json", text);
    await expect(addServer("b", entry, inProject(box))).rejects.toThrow(".mcp.json");
    expect(box.read(".mcp.json")).toBe(text);
  },
);

test("a name that is taken is refused, or replaced on request", async () => {
  const box = sandbox();
  const options = { ...box.host, scope: "local" };
  await addServer("a", entry, options);
  await expect(addServer("a", { command: "y" }, options)).rejects.toMatchObject({ code: "SERVER_EXISTS" });
  await addServer("a", { command: "y" }, { ...options, ifExists: "replace" });
  expect(loadConfig(box.host).entries).toMatchObject([{ scope: "local", definition: { command: "y" } }]);
  expect(statSync(box.userConfig).mode & 0o777).toBe(0o600);
});

test("a replaced entry keeps the comments inside it", async () => {
  const box = sandbox();
  const file = (...lines) => ["{", '  "a": {', ...lines.map((line) => `    ${line}`), "  }", "}"].join("\n");
  const env = '"env": { "A": "1" /* why */ },';
  box.write(
    ".mcp.json",
    file("// pinned", '"command": "x", // ours', env, '"cwd": ".",', '"args": ["1" /* old */]'),
  );
  const next = { command: "y", args: ["2"], env: { A: "1" } };
  await addServer("a", next, { ...inProject(box), ifExists: "replace" });
  expect(box.read(".mcp.json")).toBe(
    file(
      "// pinned",
      '"command": "y", // ours',
      env,
      '"args": [',
      "  /* old */",
      '  "2"',
      "],",
      '"type": "stdio"',
    ),
  );
});

test("a new entry never takes the place of a setting", async () => {
  const box = sandbox();
  box.write(box.userConfig, { a: entry, projects: { "/elsewhere": { mcpServers: { b: entry } } } });
  const before = box.read(box.userConfig);
  await expect(addServer("projects", entry, { ...box.host, scope: "user" })).rejects.toMatchObject({
    code: "CONFIG_SHAPE",
  });
  expect(box.read(box.userConfig)).toBe(before);
});

test("any value can replace a commented one", () => {
  const text = '{"s": {"a": [1, // one\n], /* two */ "b": {"c": 1 // three\n}}}';
  const inner = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)));
  fc.assert(
    fc.property(fc.oneof(inner, fc.record({ a: inner, b: inner })), (s) => {
      const edited = setKeys(text, "x", [], { s });
      expect(parseDocument(edited, "x").value).toEqual({ s });
      expect(edited).toContain("/* two */");
    }),
  );
});

test("thousands of entries are replaced in one pass", async () => {
  const box = sandbox();
  const many = (command) =>
    Object.fromEntries(Array.from({ length: 5_000 }, (_, index) => [`s${index}`, { command }]));
  await addServers(many("old"), { ...box.host, scope: "user" });
  const before = box.read(box.userConfig);
  await addServers(many("new"), { ...box.host, scope: "user", ifExists: "replace" });
  expect(box.read(box.userConfig)).toBe(before.replaceAll("old", "new"));
});

test("a project entry is always written with its type", async () => {
  const box = sandbox();
  await addServer("a", { serverUrl: "https://h.invalid/mcp" }, inProject(box));
  expect(JSON.parse(box.read(".mcp.json"))).toEqual({
    mcpServers: { a: { type: "http", url: "https://h.invalid/mcp", headers: {} } },
  });
});

test("a literal secret is never written to the project file", async () => {
  const box = sandbox();
  const error = await addServer("a", { command: "x", env: { API_KEY: "CANARY" } }, inProject(box)).catch(
    (thrown) => thrown,
  );
  expect(error.code).toBe("SECRET_IN_PROJECT");
  expect(error.message).toContain("env.API_KEY");
  expect(box.exists(".mcp.json")).toBe(false);
});

test("a project file that links out of the project is not written", async () => {
  const box = sandbox();
  symlinkSync(box.path("~/elsewhere.json"), box.path(".mcp.json"));
  await expect(addServer("a", entry, inProject(box))).rejects.toMatchObject({ code: "LINK_LEAVES_PROJECT" });
  expect(box.exists("~/elsewhere.json")).toBe(false);
});

test("any edits to any layout parse to the expected value and keep every comment", () => {
  const key = fc.oneof(fc.constantFrom("a", "b", "__proto__"), fc.string({ unit: "grapheme", maxLength: 3 }));
  const gap = fc.constantFrom("", " ", "\n", "\r\n\t", " /*note, }*/ ", ' //note, "\n');
  const file = fc.tuple(fc.uniqueArray(key, { maxLength: 4 }), fc.infiniteStream(gap), fc.boolean());
  const edits = fc.array(
    fc.tuple(key, fc.option(fc.dictionary(fc.string(), fc.integer(), { noNullPrototype: true, maxKeys: 2 }))),
  );
  fc.assert(
    fc.property(file, edits, ([keys, gaps, trailingComma], steps) => {
      const g = () => gaps.next().value;
      const members = keys.map((name) => `${g()}${JSON.stringify(name)}: 1${g()}`).join(",");
      const original = `${g()}{${g()}"s":${g()}{${members}${trailingComma && members ? "," : ""}${g()}}${g()}}${g()}`;
      const expected = new Map(keys.map((name) => [name, 1]));
      let text = original;
      for (const [name, value] of steps) {
        text = value ? setKeys(text, "x", ["s"], { [name]: value }) : removeKey(text, "x", ["s", name]);
        if (value) expected.set(name, value);
        else expected.delete(name);
      }
      expect(new Map(Object.entries(parseDocument(text, "x").value.s))).toEqual(expected);
      expect(text.match(/\/[/*]note, [}"]/g)).toEqual(original.match(/\/[/*]note, [}"]/g));
    }),
  );
});
