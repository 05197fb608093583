import { unescape as unescapeUrl } from "node:querystring";
import { canonicalJson, isRecord, joinLines, mapValues, ownValue, withPlainNumbers } from "@mcpyard/core";
import type { Tool } from "@modelcontextprotocol/client";

type Fields = Record<string, unknown>;

/** A JSON Schema of a tool's arguments, in the form that every model API takes. */
export type ModelSchema = {
  type: "object";
  properties: Record<string, Fields>;
  required: string[];
  description?: string;
};

/** Anthropic and OpenAI refuse a whole request in which one tool has any of these at its top. */
const REFUSED_AT_TOP = ["anyOf", "oneOf", "allOf", "not", "enum", "const", "$ref"];
const LEGAL_ARGUMENT = /^[\w.-]{1,64}$/;
const HOLDS_DATA = new Set(["const", "default", "enum", "examples"]);
const HOLDS_NAMES = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);

/**
 * A copy of the schema that model APIs take, and the server's own name for each argument that was renamed.
 * It may allow more than the original, which is still the server's to check.
 */
export function fitSchema(inputSchema: Tool["inputSchema"]) {
  const { $schema: _, ...original }: Fields = withPlainNumbers(inputSchema);
  const schema = Object.fromEntries(
    Object.entries(original).filter(([key]) => !REFUSED_AT_TOP.includes(key)),
  );
  const { properties, required } = argumentsOf(original, original, new Set());
  const legal = legalNames([...properties.keys(), ...required]);
  schema.properties = Object.fromEntries(
    Array.from(properties, ([name, choices]) => [legal.get(name) ?? name, eitherOf(choices)]),
  );
  schema.required = required.map((name) => legal.get(name) ?? name);

  const rules = Object.entries(original).filter(([key]) => key !== "$ref" && REFUSED_AT_TOP.includes(key));
  if (rules.length > 0) {
    const rule = `The arguments must also match this schema: ${JSON.stringify(Object.fromEntries(rules))}`;
    schema.description = joinLines(`${original.description ?? ""}`, rule);
  }
  const ownNames = new Map(Array.from(legal, ([own, given]) => [given, own]));
  return { schema: mend(schema, original) as ModelSchema, ownNames };
}

interface Arguments {
  properties: Map<string, unknown[]>;
  required: string[];
}

/** The arguments that a schema names in any of its branches, and those that it needs in all of them. */
function argumentsOf(schema: unknown, root: Fields, seen: Set<unknown>): Arguments {
  const properties = new Map<string, unknown[]>();
  if (!isRecord(schema) || seen.has(schema)) return { properties, required: [] };
  seen.add(schema);
  const branches = (list: unknown) => listOf(list).map((branch) => argumentsOf(branch, root, seen));
  const all = branches([...listOf(schema.allOf), follow(schema.$ref, root)]);
  const choices = [branches(schema.anyOf), branches(schema.oneOf)];
  for (const [name, schemas] of [all, ...choices].flat().flatMap((branch) => [...branch.properties]))
    properties.set(name, [...(properties.get(name) ?? []), ...schemas]);
  for (const [name, own] of Object.entries(isRecord(schema.properties) ? schema.properties : {}))
    properties.set(name, [own]);
  const required = [
    ...listOf(schema.required).map(String),
    ...all.flatMap((branch) => branch.required),
    ...choices.flatMap(
      (list) => list[0]?.required.filter((name) => list.every((one) => one.required.includes(name))) ?? [],
    ),
  ];
  return { properties, required: [...new Set(required)] };
}

function eitherOf(schemas: unknown[]): unknown {
  if (schemas.length === 1) return schemas[0];
  const distinct = [...new Map(schemas.map((one) => [canonicalJson(one), one])).values()];
  return distinct.length === 1 ? distinct[0] : { anyOf: distinct };
}

/** A new name for each one that Anthropic refuses, such as `$filter` or `page[size]`. */
function legalNames(names: string[]): Map<string, string> {
  const taken = new Set(names);
  const legal = new Map<string, string>();
  for (const name of new Set(names.filter((one) => !LEGAL_ARGUMENT.test(one)))) {
    const stem = name.replace(/[^\w.-]/g, "_").slice(0, 56) || "_";
    let free = stem;
    for (let count = taken.size; taken.has(free); count++) free = `${stem}_${count}`;
    taken.add(free);
    legal.set(name, free);
  }
  return legal;
}

/** Gives each list the `items` that OpenAI demands, and keeps the target of each `$ref` that has moved. */
function mend(fitted: Fields, original: Fields): Fields {
  const moved = new Map<unknown, string>();
  function visit(schema: unknown): unknown {
    if (Array.isArray(schema)) return schema.map(visit);
    if (!isRecord(schema)) return schema;
    const copy = mapValues(schema, (value, key) => {
      if (HOLDS_DATA.has(key)) return value;
      return HOLDS_NAMES.has(key) && isRecord(value) ? mapValues(value, visit) : visit(value);
    });
    if ([copy.type].flat().includes("array")) copy.items ??= {};
    if (typeof copy.pattern === "string" && !isPattern(copy.pattern)) {
      copy.description = joinLines(`${copy.description ?? ""}`, `Must match ${copy.pattern}`);
      delete copy.pattern;
    }
    const target = follow(copy.$ref, original);
    if (target !== undefined && copy.$ref !== "#" && target !== follow(copy.$ref, fitted)) {
      if (!moved.has(target)) moved.set(target, `moved_${moved.size}`);
      copy.$ref = `#/$defs/${moved.get(target)}`;
    }
    return copy;
  }
  const mended = visit(fitted) as Fields;
  // A visit may add to the map, and the loop then reaches that too.
  for (const [target, name] of moved)
    mended.$defs = Object.assign(mended.$defs ?? {}, { [name]: visit(target) });
  return mended;
}

/** LangChain checks arguments itself, and fails every call on a pattern of another language's dialect. */
function isPattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** What a `$ref` within the same schema points to. */
function follow(reference: unknown, root: Fields): unknown {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  const keys = unescapeUrl(reference).split("/").slice(1);
  return keys.reduce<unknown>(
    (value, key) => ownValue(Object(value), key.replaceAll("~1", "/").replaceAll("~0", "~")),
    root,
  );
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
