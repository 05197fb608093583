import type { Catalogue } from "@mcpyard/client";
import { isRecord } from "@mcpyard/core";
import { dotted, indented, type Line, span, wrap } from "../terminal/text.js";
import { factRows, section } from "../widgets/facts.js";

export type Tool = NonNullable<Catalogue["tools"]>[number];

const HINTS = {
  readOnlyHint: "read-only",
  destructiveHint: "destructive",
  idempotentHint: "idempotent",
  openWorldHint: "reaches the outside world",
} as const;

/** The start of the description, on one line. */
export function toolSummary({ description, title }: Tool): string {
  return (description ?? title ?? "").slice(0, 1_000).trim().replace(/\s+/g, " ");
}

/** `read_file(path, head?)` */
export function signatureOf({ name, inputSchema }: Tool): string {
  const required = new Set(inputSchema.required);
  const names = Object.keys(inputSchema.properties ?? {}).map((key) => (required.has(key) ? key : `${key}?`));
  return `${name}(${names.join(", ")})`;
}

/** Everything that a model is told of a tool. `offeredAs` is its name in the yard's catalogue. */
export function toolRows(tool: Tool, offeredAs: string | undefined, width: number): Line[] {
  const { description, inputSchema, outputSchema, annotations } = tool;
  const hints = Object.entries(HINTS).flatMap(([key, label]) =>
    annotations?.[key as keyof typeof HINTS] ? label : [],
  );
  const json = (schema: unknown) =>
    schema ? wrap(JSON.stringify(schema, null, 2), width, { style: "dim" }) : [];
  const required = new Set(inputSchema.required);
  const parameters = Object.entries(inputSchema.properties ?? {}).flatMap(([name, schema]) =>
    parameterRows(name, isRecord(schema) ? schema : {}, required.has(name), width),
  );
  return [
    ...(description?.trim() ? [...wrap(description.trim(), width), []] : []),
    ...factRows(
      [
        ["Name", offeredAs],
        ["Title", tool.title ?? annotations?.title],
        ["Hints", hints.join(", ")],
      ],
      width,
    ),
    ...section("Parameters", parameters),
    ...section("Input schema", json(inputSchema)),
    ...section("Output schema", json(outputSchema)),
  ];
}

function parameterRows(name: string, schema: Record<string, unknown>, isRequired: boolean, width: number) {
  const traits = dotted(
    span(typeOf(schema), "dim"),
    isRequired && span("required", "yellow"),
    schema.default !== undefined && span(`default ${JSON.stringify(schema.default)}`, "dim"),
  );
  const about = typeof schema.description === "string" ? wrap(schema.description.trim(), width - 4) : [];
  return [[span(`  ${name}  `, "cyan"), ...traits], ...indented(about, 4)];
}

function typeOf(schema: unknown, depth = 0): string {
  if (!isRecord(schema) || depth > 3) return "any";
  const { type, items, enum: choices } = schema;
  const variants = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.map((choice) => JSON.stringify(choice)).join(" | ");
  if (Array.isArray(variants)) return variants.map((variant) => typeOf(variant, depth + 1)).join(" | ");
  if (type === "array") return `list of ${typeOf(items, depth + 1)}`;
  return (
    [type]
      .flat()
      .filter((name) => typeof name === "string")
      .join(" | ") || "any"
  );
}
