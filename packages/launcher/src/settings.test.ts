import { findProfile } from "@mcpyard/config/settings";
import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import * as z from "zod";
import { mcpSettingsSchema, profilesSchema, readSettings } from "./index.js";

function settingsOf(text) {
  const box = sandbox();
  box.write(box.userConfig, text);
  return readSettings(box.host);
}

test("a file as people save it is read, and a profile can take an agent's own name", () => {
  const settings = settingsOf(
    '\uFEFF{\r\n// mine\r\n"profiles": [{"id": "claude", "provider": "codex",},],}',
  );
  expect(settings.problems).toEqual([]);
  expect(settings.profiles.map(({ id, builtIn }) => [id, builtIn])).toEqual([
    ["claude", false],
    ["codex", true],
    ["opencode", true],
  ]);
});

test.each([
  ['{"id": "a", "provider": "claude"}', '"profiles.1.provider" must be one of claude-code, codex, opencode'],
  ['{"id": "a"}', '"profiles.1.provider" must be claude-code, codex or opencode'],
  ['{"id": "a", "provider": "codex", "env": {"KEY": []}}', '"profiles.1.env.KEY" must be text'],
  [
    '{"id": "a", "provider": "codex", "harness": {"enable": true}}',
    '"profiles.1.harness.enable" is not a setting. Did you mean "enabled"?',
  ],
  ["null", '"profiles.1" must be an object'],
])("%s is reported with its line, and spares the other profiles", (item, message) => {
  const settings = settingsOf(`{"profiles": [{"id": "good", "provider": "codex"},\n${item}]}`);
  expect(settings.problems).toMatchObject([{ severity: "error", message, line: 2 }]);
  expect(findProfile(settings, "good").provider).toBe("codex");
  expect(() => findProfile(settings, settings.profiles[1].id)).toThrow(message);
});

test("numbers and switches mean the same with or without quotes, and a tool's own JSON is left as it is", () => {
  const { mcp, profiles, problems } = settingsOf(`\uFEFF{
    "mcp": {
      "harness": {"enabled": "false", "maxDepth": "2", "maxSessions": 12.0},
      "passthrough": {"tools": [{"name": "a", "url": "u", "body": {"heat": 0.70, "text": "0.70"}},]}
    },
    "profiles": [{"id": "a", "provider": "codex", "model": 5.10, "args": ["-n", 3], "env": {"ON": true}}]
  }`);
  expect(problems).toEqual([]);
  expect(mcp.harness).toEqual({ enabled: false, maxDepth: 2, maxSessions: 12 });
  expect(mcp.passthrough.tools[0].body).toEqual({ heat: 0.7, text: "0.70" });
  expect(profiles[0].profile).toMatchObject({ model: "5.10", args: ["-n", "3"], env: { ON: "true" } });
});

test("two profiles with one id are ambiguous, so neither runs", () => {
  const settings = settingsOf({ profiles: ["codex", "opencode"].map((provider) => ({ id: "a", provider })) });
  expect(() => findProfile(settings, "a")).toThrow("earlier profile");
});

test("a key that resembles no setting is only a warning", () => {
  const settings = settingsOf({ mcp: { comment: "mine" } });
  expect(settings.problems).toMatchObject([{ severity: "warning", line: 3 }]);
  expect(findProfile(settings, "claude").provider).toBe("claude-code");
});

test.each([
  "{",
  "[]",
  '{"profiles": {}}',
  '{"mcp": {"skills": false}}',
  '{"mcp": {"enabled": true, "enabled": false}}',
])("%s stops every launch, since it may have been meant to restrict one", (text) => {
  expect(() => findProfile(settingsOf(text), "claude")).toThrow(
    expect.objectContaining({ code: "CONFIG_INVALID" }),
  );
});

test("the schemas give JSON Schema with descriptions", () => {
  expect(z.toJSONSchema(profilesSchema).items.properties.mode.description).toContain("permission mode");
  expect(z.toJSONSchema(mcpSettingsSchema).properties.gateway.properties.defer.type).toBe("boolean");
});
