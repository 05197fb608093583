import { sandbox } from "@mcpyard/testing";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { expect, test } from "vitest";

test("import says what it did, what it lost and what is pending", async () => {
  const box = sandbox();
  box.write(".gemini/settings.json", {
    mcpServers: { "a\x1b[2J": { command: "x" }, docs: { httpUrl: "https://a.test", trust: true } },
  });
  const { stdout, stderr, code } = await box.run(["import", "gemini"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/docs +project +added/)]);
  expect(stderr).toContain('"docs": trust:');
  expect(stderr).toContain("mcpyard approve docs");
  expect(stdout + stderr).not.toContain("\x1b");
});

test("export prints only the config on stdout, leaves out what is pending, and writes nothing", async () => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { mine: { command: "x", timeout: 5000 } } });
  box.write(".mcp.json", { mcpServers: { theirs: { command: "x" } } });
  const { stdout, stderr, code } = await box.run(["export", "cursor"]);
  expect([code, JSON.parse(stdout)]).toEqual([0, { mcpServers: { mine: { command: "x" } } }]);
  expect(stderr).toMatch(/"mine": timeout.*"theirs" is pending/s);
  expect(box.exists("~/.cursor")).toBe(false);
  expect(await box.run(["export", "cursor", "theirs"])).toMatchObject({ code: 1, stdout: "" });
  expect((await box.run(["export", "emacs"])).code).toBe(2);
});

test("the schema that the config points to accepts what mcpyard writes, and finds mistakes", async () => {
  const box = sandbox();
  box.write(
    box.userConfig,
    '// mine\n{"profiles": [{"id": "a", "provider": "codex"}], "mcp": {"serve": {"enabled": false}}}',
  );
  await box.run(["add", "a", "-e", "K=v", "--", "x", "y"]);
  await box.run(["add", "-s", "user", "b", "https://a.test/mcp", "--client-id", "id"]);
  expect((await box.run(["schema", "--write"])).code).toBe(0);
  const config = JSON.parse(box.read(box.userConfig).replace("// mine", ""));
  const schema = JSON.parse(box.read(`~/.config/mcpyard/${config.$schema}`));
  expect(JSON.parse((await box.run(["schema"])).stdout)).toEqual(schema);

  const validate = new AjvJsonSchemaValidator().getValidator(schema);
  expect([Object.keys(config.mcpServers), validate(config).errorMessage]).toEqual([["b"], undefined]);
  for (const mistake of [
    { mcpServers: { a: {} } },
    { mcpServers: { a: { command: "x", args: "y" } } },
    { projects: { "/p": { mcpServers: { a: { url: "https://a.test", oauth: { callbackPort: 0 } } } } } },
    { mcp: { gatewy: {} } },
    { profiles: [{ id: "a" }] },
  ])
    expect(validate(mistake).valid).toBe(false);
  const { properties } = schema.properties.mcpServers.additionalProperties.anyOf[0];
  expect(properties.timeout.description).toContain("milliseconds");
});
