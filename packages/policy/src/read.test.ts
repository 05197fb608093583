import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { listRules, policyEnv, readPolicy, readRestrictions, setRules } from "./index.js";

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
])("%s is a problem", (text, says) => {
  const box = sandbox();
  box.write(box.userConfig, text);
  expect(readPolicy(box.host).problems).toMatchObject([{ line: 1, message: expect.stringContaining(says) }]);
  expect(readRestrictions(box.host)({ name: "any", scope: "user" })).toEqual(["rules"]);
});

test("a broken file that can hold no policy is no problem, and nor is a server named policy", () => {
  const box = sandbox();
  box.write(box.userConfig, '{"mcpServers": {');
  box.write(".mcp.json", { policy: { command: "policy-server" } });
  expect(readPolicy(box.host)).toMatchObject({ problems: [], layers: [] });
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
