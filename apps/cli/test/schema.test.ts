import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "@mcpyard/config";
import { userConfigJsonSchema } from "@mcpyard/config/json-schema";
import { repoRoot, sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";

const schema = userConfigJsonSchema();
const variants = (shapes) => shapes.flatMap((shape) => shape.anyOf ?? shape);

/** The keys of a config that the schema does not list, and so no editor offers. */
function unlisted(value, shapes = [schema], path = []) {
  if (typeof value !== "object" || value === null) return [];
  // The passthrough server checks its own tools.
  if (path.slice(-2).join(".") === "passthrough.tools") return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const below = variants(shapes).flatMap(
      ({ items, properties, additionalProperties }) =>
        (Array.isArray(value) ? items : properties ? properties[key] : additionalProperties) ?? [],
    );
    return below.length > 0 ? unlisted(inner, below, [...path, key]) : [...path, key].join(".");
  });
}

const undescribed = (shape, path = []) =>
  variants([shape]).flatMap(({ properties = {}, items, additionalProperties }) => [
    ...Object.entries(properties).flatMap(([key, inner]) => [
      ...(inner.description ? [] : [[...path, key].join(".")]),
      ...undescribed(inner, [...path, key]),
    ]),
    ...[items, additionalProperties].flatMap((inner) => (inner ? undescribed(inner, path) : [])),
  ]);

test("every key in the schema says what it means", () => {
  expect(undescribed({ properties: { a: { items: { properties: { b: {} } } } } })).toEqual(["a", "a.b"]);
  expect(undescribed(schema)).toEqual([]);
});

test("the schema has every key that a command writes", async () => {
  const box = sandbox();
  for (const line of [
    "add db -e KEY=${secret:KEY} -- node db.js",
    "add -s user corp https://a.test/mcp --client-id id --callback-port 7000",
    "deny db drop_*",
    "ask corp @destructive --everywhere",
    "share db",
    "sync off",
    "config set callers.ci.except token:admin",
    "config set log.arguments true",
    "config set profiles.codex.policy.db.sandbox.net a.test",
  ])
    expect((await box.run(line.split(" "))).code, line).toBe(0);
  const config = JSON.parse(box.read(box.userConfig));
  expect(unlisted({ ...config, log: { colour: true } })).toEqual(["log.colour"]);
});

test("the schema has every key that the manual shows", () => {
  const configs = readdirSync(join(repoRoot, "docs"))
    .filter((file) => file.endsWith(".md"))
    .flatMap((file) => [
      ...readFileSync(join(repoRoot, "docs", file), "utf8").matchAll(/^```jsonc?\n(\{.*?\})\n```$/gms),
    ])
    .filter(([, code]) => /^\{\s*"(policy|callers|profiles|mcp|log|projects)"/.test(code))
    .map(([, code]) => parseDocument(code, "the manual").value)
    // The managed file is no user config.
    .filter((config) => !config.servers);
  expect(configs.length).toBeGreaterThan(0);
  expect(configs.flatMap((config) => unlisted(config))).toEqual([]);
});
