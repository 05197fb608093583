import { parseDocument } from "@mcpyard/config";
import { type ErrorCode, isRecord, mapValues, printable, YardError } from "@mcpyard/core";
import * as z from "zod/mini";

const VERSIONS = ["0.1", "0.2", "0.3", "0.4"];

// Only what installing needs is checked. Each `error` finishes the sentence `"<key>" must be …`.
const text = z.string({ error: "text" });
const word = text.check(z.minLength(1, "text that is not empty"));
const flag = z.optional(z.boolean({ error: "true or false" }));
const object = { error: "an object" };
const list = { error: "a list" };
const scalar = z.pipe(z.union([z.string(), z.number(), z.boolean()], { error: "text" }), z.transform(String));
const bound = z.optional(z.coerce.number({ error: "a number" }));

const launch = {
  command: z.optional(text),
  args: z.optional(z.array(scalar, list)),
  env: z.optional(z.record(z.string(), scalar, object)),
};

const settingSchema = z.object(
  {
    type: z.enum(["string", "number", "boolean", "directory", "file"], {
      error: "string, number, boolean, directory or file",
    }),
    title: z.optional(text),
    description: z.optional(text),
    required: flag,
    default: z.optional(
      z.union([scalar, z.array(scalar)], { error: "text, a number, true, false or a list" }),
    ),
    multiple: flag,
    sensitive: flag,
    min: bound,
    max: bound,
  },
  object,
);

const manifestSchema = z.object(
  {
    name: word,
    version: scalar,
    description: z.optional(text),
    author: z.catch(z.optional(z.object({ name: text })), undefined),
    server: z.object(
      {
        type: z.enum(["node", "python", "uv", "binary"], { error: "node, python, uv or binary" }),
        entry_point: text,
        mcp_config: z.optional(
          z.object(
            {
              ...launch,
              platform_overrides: z.optional(z.record(z.string(), z.object(launch, object), object)),
            },
            object,
          ),
        ),
      },
      object,
    ),
    compatibility: z.optional(
      z.object(
        {
          mcpyard: z.optional(text),
          platforms: z.optional(z.array(text, list)),
          runtimes: z.optional(z.object({ node: z.optional(text), python: z.optional(text) }, object)),
        },
        object,
      ),
    ),
    user_config: z.optional(z.record(z.string(), settingSchema, object)),
  },
  object,
);

/** The parts of a bundle's `manifest.json` that installing uses. */
export type Manifest = z.infer<typeof manifestSchema>;

/** One of a manifest's `user_config` options. */
export type Setting = z.infer<typeof settingSchema>;

/** Throws `MANIFEST_INVALID` or `MANIFEST_UNSUPPORTED`. */
export function parseManifest(bytes: Uint8Array): Manifest {
  const document = parseDocument(new TextDecoder("utf-8", { fatal: true }).decode(bytes), "manifest.json");
  const fail = (code: ErrorCode, path: readonly string[], reason: string) =>
    new YardError(code, printable(`The bundle's manifest.json, line ${document.lineOf(path)}: ${reason}`));
  const raw = isRecord(document.value) ? document.value : {};
  const [repeated] = document.repeatedKeys;
  if (repeated) throw fail("MANIFEST_INVALID", repeated.path, `"${repeated.path.join(".")}" is given twice`);
  const version = raw.manifest_version ?? raw.dxt_version;
  if (!VERSIONS.includes(`${version}`)) {
    const found = version === undefined ? "is missing" : `is ${JSON.stringify(version)}`;
    const reason = `"manifest_version" ${found}, and only ${VERSIONS.join(", ")} can be read`;
    throw fail("MANIFEST_UNSUPPORTED", ["manifest_version"], reason);
  }
  const parsed = z.safeParse(manifestSchema, withoutNulls(raw));
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  throw fail("MANIFEST_INVALID", path.map(String), `"${path.join(".")}" must be ${message}`);
}

/** Generators write `null` for a key that is left out. */
function withoutNulls(value: unknown): unknown {
  if (!isRecord(value)) return value;
  return mapValues(
    Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null)),
    withoutNulls,
  );
}
