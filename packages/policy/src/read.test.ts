import { rmSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import {
  keepLastGood,
  layersOfCaller,
  listRules,
  policyEnv,
  readPolicy,
  readRestrictions,
  setRules,
} from "./index.js";

const denying = (tool) => ({ db: { tools: { [tool]: "deny" } } });
const rulesIn = (options) =>
  listRules(readPolicy(options).layers).map(({ scope, tool }) => `${scope} ${tool}`);

test("every place gives a layer, and another project's does not", () => {
  const box = sandbox();
  const projects = { [`${box.cwd}/`]: { policy: denying("c") }, "/elsewhere": { policy: denying("no") } };
  box.write(box.userConfig, { policy: denying("b"), projects });
  box.write(".mcp.json", { mcpServers: {}, policy: denying("d") });
  const outer = policyEnv([denying("e")], box.host);
  const options = {
    ...box.host,
    env: policyEnv([denying("f")], { env: outer }),
    policy: denying("g"),
    managedPolicyFile: box.write("../managed.json", { policy: denying("a") }),
  };
  expect(rulesIn(options)).toEqual([
    "managed a",
    "user b",
    "local c",
    "project d",
    "session e",
    "session f",
    "session g",
  ]);
  const restrictions = readRestrictions(options);
  expect(["db", "other"].map((name) => restrictions({ name, scope: "user" }))).toEqual([["rules"], []]);
});

test("a file as people save it reads like a clean one", () => {
  const box = sandbox();
  box.write(box.userConfig, '\ufeff// mine\r\n{"p\\u006flicy": {"db": {"tools": {"a": "deny",},},},}\r\n');
  expect(rulesIn(box.host)).toEqual(["user a"]);
});

test.each([
  ['{"policy": {"db": {"tools": {"a": "Deny"}}}}', '"policy.db.tools.a" must be "allow", "ask" or "deny"'],
  ['{"policy": {"db": {"tool": {"a": "deny"}}}}', 'Did you mean "tools"?'],
  ['{"policy": {"db": {"a": "deny"}}}', '"policy.db.a" is not a setting'],
  ['{"policy": {"db": "deny"}}', "must be an object"],
  ['{"policy": null}', "must be an object"],
  ['{"policies": {}}', 'Did you mean "policy"?'],
  ['{"policy": {"db": {"tools": {"@write": "deny"}}}}', "neither @writes nor @destructive"],
  ['{"policy": {"db": {"tools": {"{a,b}": "deny"}}}}', "must be one name"],
  ['{"policy": {"db": {"tools": {"a": "deny", "a": "allow"}}}}', "is given twice"],
  ['{"policy": {"db": {"tools": {"a": "deny"}}}, "policy": {}}', "is given twice"],
  ['{"policy": {"db": {"tools": {"a": "deny"}}}', ""],
  ['{"mcpServers": {', ""],
  ["\0\0\0\0", ""],
  ...["project", "Projects", "workspaces"].map((key) => [`{"${key}": {"/a": {"policy": {}}}}`, '"projects"']),
  ['{"/a": {"policy": {}}}', "would not apply"],
  ['{"projects": {"policy": {}}}', "a key for each project"],
  ['{"projects": [{"path": "/a", "policy": {}}]}', "a key for each project"],
  ['{"projects": {"/a": {"policy": {}}}, "projects": {}}', "is given twice"],
  ['[{"policy": {}}]', "must hold an object"],
  ['{"caller": {}}', 'Did you mean "callers"?'],
  ['{"users": {"ann": {"policy": {}}}}', '"callers"'],
  ['{"callers": {"ann": {"db": {"tools": {"a": "deny"}}}}}', '"callers.ann.db" is not a setting'],
  ['{"callers": {"ann": {"policy": {"db": {"tools": {"@write": "deny"}}}}}}', "neither @writes"],
  ['{"callers": {"ann": {"policy": {"db": {"sandbox": {}}}}}}', "is not a setting"],
  ['{"callers": {"ann,bob": {}}}', "must be one name"],
  ['{"callers": {"*": {"except": ["ann"]}}}', '"token:NAME"'],
  ['{"callers": {"ann": {"policy": {}}, "ann": {}}}', "is given twice"],
])("%s is a problem", (text, says) => {
  const box = sandbox();
  box.write(box.userConfig, text);
  expect(readPolicy(box.host).problems).toMatchObject([{ line: 1, message: expect.stringContaining(says) }]);
  expect(readRestrictions(box.host)({ name: "any", scope: "user" })).toEqual(["rules"]);
});

test("a broken file that can hold no policy is no problem, and nor is a server named policy", () => {
  const box = sandbox();
  box.write(box.userConfig, '{"mcpServers": {"a": {"command": "a" "args": ["{"]}}}');
  box.write(".mcp.json", { policy: { command: "policy-server" } });
  expect(readPolicy(box.host)).toMatchObject({ problems: [], layers: [] });
});

test("wherever a save has cut the config off, a process that starts then runs no call", async () => {
  const box = sandbox();
  box.write(box.userConfig, '{\n  // mine {\n  "mcpServers": {"a": {"command": "}"}}\n}');
  await setRules("db", ["drop"], "deny", box.host);
  const whole = box.read(box.userConfig).trimEnd();
  for (let length = 0; length < whole.length; length++) {
    box.write(box.userConfig, whole.slice(0, length));
    expect(readPolicy(box.host).problems, `at ${length}`).toHaveLength(1);
    // A home that has never seen the rules can tell from any text but none.
    const fresh = { ...box.host, env: { ...box.env, XDG_STATE_HOME: box.path(`~/fresh/${length}`) } };
    expect(readPolicy(fresh).problems, `at ${length}`).toHaveLength(length > 0 ? 1 : 0);
  }
});

test("an empty config is no problem unless it has just had rules", () => {
  const box = sandbox();
  const problemsWith = (text) => box.write(box.userConfig, text) && readPolicy(box.host).problems.length;
  const rules = { policy: denying("a") };
  expect(["", "// none", rules, "", "// none", "{}", ""].map(problemsWith)).toEqual([0, 0, 0, 1, 1, 0, 0]);
  expect(problemsWith({ _before: { "/a": rules }, servers: { policy: { command: "a" } } })).toBe(0);
  problemsWith(rules);
  rmSync(box.userConfig);
  expect(readPolicy(box.host).problems).toEqual([]);
});

test("a running process keeps its rules through a save, and one that began in it has none to keep", () => {
  const box = sandbox();
  const whole = JSON.stringify({ mcpServers: {}, policy: denying("a") });
  function follow(...texts) {
    let reading = box.write(box.userConfig, texts.shift()) && readPolicy(box.host);
    return texts.map((text) => {
      box.write(box.userConfig, text);
      ({ reading } = keepLastGood(reading, readPolicy(box.host), { acceptsGone: false }));
      return reading.problems.length > 0 ? "stopped" : reading.layers.length;
    });
  }
  expect(follow(whole, "", whole.slice(0, 9), whole.slice(0, -1), whole)).toEqual([1, 1, 1, 1]);
  expect(follow(whole.slice(0, -1), whole.slice(0, 9), "", whole)).toEqual(["stopped", "stopped", 1]);
});

test("a caller has every block that fits it, and an exception is for one kind", () => {
  const box = sandbox();
  const callers = {
    "*": { policy: denying("all"), except: ["token:ann"] },
    "a*": { policy: denying("a") },
    "oauth:ann": { policy: denying("subject") },
  };
  const projects = { [box.cwd]: { callers: { "auth0|7": { policy: denying("here") } } } };
  box.write(box.userConfig, { callers, projects });
  const { layers, callerLayers } = readPolicy(box.host);
  const deniedTo = (kind, name) =>
    listRules(layersOfCaller(callerLayers, { kind, name })).map(({ tool }) => tool);
  expect(layers).toEqual([]);
  expect(deniedTo("token", "ann")).toEqual(["a"]);
  expect(deniedTo("oauth", "ann")).toEqual(["all", "a", "subject"]);
  expect(deniedTo("oauth", "token:ann")).toEqual(["all"]);
  expect(deniedTo("oauth", "auth0|7")).toEqual(["all", "a", "here"]);
  expect(deniedTo(undefined, undefined)).toEqual(["all"]);
});

test("a block takes 10,000 rules and no more", () => {
  const policyOf = (length) => ({
    db: { tools: Object.fromEntries(Array.from({ length }, (_, n) => [`t${n}`, "deny"])) },
  });
  const { host } = sandbox();
  expect(readPolicy({ ...host, policy: policyOf(10_000) }).problems).toEqual([]);
  expect(readPolicy({ ...host, policy: policyOf(10_001) }).problems[0].message).toMatch(/more than 10000/);
});

test("rules are set and removed without touching the rest of the file, also side by side", async () => {
  const box = sandbox();
  const original = '{\n  // mine\n  "mcpServers": {}\n}\n';
  box.write(box.userConfig, original);
  await Promise.all(
    ["a", "b", "c"].map((tool) => setRules("db", [tool], "deny", { ...box.host, everywhere: true })),
  );
  expect(rulesIn(box.host).sort()).toEqual(["user a", "user b", "user c"]);
  await setRules("db", ["a", "b", "c", "never set"], undefined, { ...box.host, everywhere: true });
  expect(box.read(box.userConfig)).toBe(original);
  await expect(setRules("db", ["@write"], "deny", box.host)).rejects.toThrow(/neither/);
});
