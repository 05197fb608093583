import { matchesPattern } from "@mcpyard/core/names";
import fc from "fast-check";
import { expect, test } from "vitest";
import { blockReason, inheritEnvOf, ServerRules, VERDICTS } from "./index.js";

const layersOf = (...policies) => policies.map((policy) => ({ scope: "user", source: "test", policy }));
const verdictOf = (policies, server, name, annotations) =>
  new ServerRules(layersOf(...policies), server).decide({ name, annotations }).verdict;

const POLICY = {
  github: { tools: { merge: "deny", "delete_*": "ask", delete_label: "allow" } },
  db: { tools: { "@writes": "deny", insert_row: "allow", "select_*": "allow" } },
  vault: { tools: { "*": "deny" } },
  "*": { tools: { "@destructive": "ask", search: "allow", insert_row: "deny" } },
};

test.each([
  ["github", "merge", { readOnlyHint: true }, "deny"],
  ["github", "delete_branch", { readOnlyHint: true }, "ask"],
  ["github", "delete_label", undefined, "allow"],
  ["github", "push", undefined, "ask"],
  ["github", "push", { destructiveHint: false }, "allow"],
  ["github", "get", { readOnlyHint: true, destructiveHint: true }, "allow"],
  ["github", "get", { readOnlyHint: "true" }, "ask"],
  ["github", "search", undefined, "allow"],
  ["github", "insert_row", undefined, "deny"],
  ["db", "insert_row", undefined, "allow"],
  ["db", "update_row", { destructiveHint: false }, "deny"],
  ["db", "select_into", undefined, "deny"],
  ["db", "@writes", { readOnlyHint: true }, "allow"],
  ["vault", "search", undefined, "deny"],
  ["constructor", "toString", { readOnlyHint: true }, "allow"],
])("%s's %s with %j gets %s", (server, name, annotations, verdict) => {
  expect(verdictOf([POLICY], server, name, annotations)).toBe(verdict);
});

test("an exception frees a tool from its own part alone", () => {
  const readOnly = { "*": { tools: { "@writes": "deny" }, except: [{ server: "f?", tool: "write_*" }] } };
  const asking = { fs: { tools: { write_file: "ask" } } };
  expect(verdictOf([readOnly], "fs", "write_file")).toBe("allow");
  expect(verdictOf([readOnly], "db", "write_file")).toBe("deny");
  expect(verdictOf([readOnly, asking], "fs", "write_file")).toBe("ask");
});

const policies = fc.dictionary(
  fc.constantFrom("a", "ab", "a*", "*"),
  fc.record({
    tools: fc.dictionary(
      fc.constantFrom("x", "xy", "x*", "?y", "*", "@writes", "@destructive"),
      fc.constantFrom(...VERDICTS),
    ),
    except: fc.array(fc.record({ server: fc.constantFrom("a", "*"), tool: fc.constantFrom("x", "*") }), {
      maxLength: 1,
    }),
  }),
);
const tools = fc.record({
  name: fc.constantFrom("x", "xy", "z"),
  annotations: fc.record({ readOnlyHint: fc.boolean(), destructiveHint: fc.boolean() }, { requiredKeys: [] }),
});
const servers = fc.constantFrom("a", "ab", "b");

test("adding a layer, anywhere in the order, never loosens a verdict", () => {
  let tightened = 0;
  fc.assert(
    fc.property(
      fc.array(policies, { maxLength: 3 }),
      policies,
      fc.nat(3),
      servers,
      tools,
      (old, added, at, server, tool) => {
        const rank = (all) => VERDICTS.indexOf(verdictOf(all, server, tool.name, tool.annotations));
        const gain = rank(old.toSpliced(at, 0, added)) - rank(old);
        if (gain > 0) tightened++;
        return gain >= 0;
      },
    ),
    { seed: 17, numRuns: 2_000 },
  );
  expect(tightened).toBeGreaterThan(100);
});

test("a verdict that is given by name is the one that any listing would get", () => {
  fc.assert(
    fc.property(fc.array(policies, { maxLength: 3 }), servers, tools, (all, server, tool) => {
      const rules = new ServerRules(layersOf(...all), server);
      const { verdict } = rules.decide(tool);
      return (rules.decideByName(tool.name)?.verdict ?? verdict) === verdict;
    }),
    { seed: 17, numRuns: 1_000 },
  );
});

test("patterns agree with regular expressions, and a hostile name does not stall them", () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(text("a", "b", "*", "?"), text("a", "b", "*", "\n"), (pattern, name) => {
      const expression = new RegExp(`^${pattern.replaceAll("*", ".*").replaceAll("?", ".")}$`, "s");
      return matchesPattern(pattern, name) === expression.test(name);
    }),
    { seed: 17, numRuns: 3_000 },
  );
  expect(matchesPattern(`${"*a".repeat(30)}b`, "a".repeat(50_000))).toBe(false);
});

test("a repository passes no variable to a server", () => {
  const repository = { scope: "project", source: "", policy: { "*": { inheritEnv: true } } };
  const layers = [...layersOf({ db: { inheritEnv: ["PG*"] }, all: { inheritEnv: true } }), repository];
  expect(["db", "all", "other"].map((name) => inheritEnvOf(layers, name))).toEqual([["PG*"], true, []]);
});

test.each([
  ["https://mcp.corp.example/v1", true],
  ["https://MCP.corp.example.:443/v1", true],
  ["http://mcp.corp.example/v1", false],
  ["https://mcp.corp.example:8443/v1", false],
  ["https://evil.example/.corp.example/", false],
  ["https://x.corp.example@evil.example/", false],
  ["http://old.corp.example:81/v1", false],
  ["https://old.corp.example/v1", false],
  ["npx -y @corp/db", true],
  ["./npx -y @corp/db", false],
  ["npx -y @corp/old", false],
  ["npx -y @corp/old@2 --flag", false],
  ["npx -y other", false],
])("the managed lists let %s run: %s", (target, mayRun) => {
  const lists = {
    allow: [{ url: "https://*.corp.example/*" }, { command: "npx -y @corp/*" }],
    deny: [{ url: "https://old.corp.example" }, { command: "npx -y @corp/old" }],
  };
  const [command, ...args] = target.split(" ");
  const definition = args.length > 0 ? { type: "stdio", command, args } : { type: "http", url: target };
  expect(blockReason(lists, definition) === undefined).toBe(mayRun);
});

test.each([
  [["NPX.CMD", "-y", "@corp/old"], true],
  [["cmd", "/c", "npx", "-y", "@corp/old"], true],
  [["C:\\Windows\\System32\\cmd.exe", "/d", "/C", "npx -y @corp/old@2"], true],
  [["cmd", "/c", "npx", "-y", "@corp/new"], false],
])("a managed denial holds for %j, as Windows spells it: %s", ([command, ...args], isDenied) => {
  const lists = { deny: [{ command: "npx -y @corp/old" }] };
  expect(blockReason(lists, { type: "stdio", command, args }) !== undefined).toBe(isDenied);
});
