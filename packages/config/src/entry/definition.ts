import { canonicalJson, didYouMean, isDeeperThan, isRecord, sha256, YardError } from "@mcpyard/core";
import * as z from "zod/mini";
import { MAX_DEPTH } from "../jsonc/parse.js";
import { definitionReferences } from "../variables/references.js";
import { EntryFault } from "./fault.js";
import { remoteSchema, type ServerDefinition, stdioSchema } from "./schema.js";
import { standardize } from "./spellings.js";

/** Below this, other clients mean seconds by `timeout`. */
const MIN_TIMEOUT_MS = 1_000;

/** An entry's whole content, in the standard shape. */
export interface EntryContent {
  readonly definition: ServerDefinition;
  /** Keys that mean nothing to us, or nothing for this transport. They are kept, never obeyed. */
  readonly extras: Readonly<Record<string, unknown>>;
}

/** A valid entry, and what is doubtful in it. */
export interface ParsedEntry extends EntryContent {
  readonly warnings: readonly { path: readonly string[]; message: string }[];
}

/** Throws an `EntryFault`. */
export function readEntry(raw: unknown): ParsedEntry {
  if (!isRecord(raw)) throw new EntryFault('must be an object with a "command" or a "url"');
  if (isDeeperThan(raw, MAX_DEPTH))
    throw new EntryFault(`is nested deeper than the limit of ${MAX_DEPTH} levels`);
  const { fields, typeInferred } = standardize(raw);
  const schema = fields.type === "stdio" ? stdioSchema : remoteSchema;
  requireTarget(fields);
  const parsed = z.safeParse(schema, fields);
  if (!parsed.success) {
    const [issue] = parsed.error.issues as [z.core.$ZodIssue];
    throw new EntryFault(`"${issue.path.join(".")}" must be ${issue.message}`, issue.path.map(String));
  }
  const definition: ServerDefinition = typeInferred
    ? Object.assign(parsed.data, { typeInferred })
    : parsed.data;
  const extras = Object.fromEntries(
    Object.entries(fields).filter(([key]) => !Object.hasOwn(schema.shape, key)),
  );
  if (definition.type !== "stdio" && !definition.url.includes("${") && !isWebUrl(definition.url)) {
    throw new EntryFault('"url" must be an http:// or https:// address', ["url"]);
  }

  const warnings = [
    ...misspeltKeys(extras, Object.keys(schema.shape)),
    ...ignoredOAuthKeys(fields, definition),
    ...foreignReferences(definition),
    ...unexpandedWords(definition),
  ];
  if (definition.timeout !== undefined && definition.timeout < MIN_TIMEOUT_MS) {
    const message = `"timeout" is in milliseconds, so ${definition.timeout} is ignored; for seconds, write ${definition.timeout * 1000}`;
    warnings.push({ path: ["timeout"], message });
    extras.timeout = definition.timeout;
    delete definition.timeout;
  }
  return { definition, extras, warnings };
}

/** Checks an entry in any accepted spelling. Throws `ENTRY_INVALID`. */
export function parseEntry(raw: unknown): ParsedEntry {
  try {
    return readEntry(raw);
  } catch (fault) {
    throw fault instanceof EntryFault
      ? new YardError("ENTRY_INVALID", `Invalid server entry: ${fault.message}`)
      : fault;
  }
}

/** An entry as it is written to a file. An inferred type is left out, so that it is inferred again. */
export function entryJson({ definition, extras }: EntryContent): Record<string, unknown> {
  const { typeInferred, type, ...rest } = { typeInferred: false, ...definition };
  return { ...(typeInferred ? {} : { type }), ...rest, ...extras };
}

/** Changes with anything in the entry, but not with its layout, key order or spelling. */
export function entryDigest(content: EntryContent): string {
  return sha256(canonicalJson(entryJson(content)));
}

export function isWebUrl(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}

function requireTarget(fields: Record<string, unknown>): void {
  const [needed, other] = fields.type === "stdio" ? ["command", "url"] : ["url", "command"];
  if (fields[needed] === "")
    throw new EntryFault(`not configured yet: "${needed}" is empty`, [needed], "warning");
  if (fields[needed] !== undefined) return;
  if (other in fields) throw new EntryFault(`has a "${other}", but its "type" is ${fields.type}`, ["type"]);
  const typo = Object.keys(fields).find((key) => didYouMean(key, ["command", "url"]));
  throw new EntryFault(`needs a "command" or a "url"${typo ? `; is "${typo}" misspelt?` : ""}`);
}

function misspeltKeys(extras: Record<string, unknown>, known: string[]) {
  return Object.keys(extras).flatMap((key) => {
    const suggestion = key.length > 3 && didYouMean(key, known);
    return suggestion ? [{ path: [key], message: `"${key}" is ignored. ${suggestion}` }] : [];
  });
}

function ignoredOAuthKeys({ oauth }: Record<string, unknown>, definition: ServerDefinition) {
  if (definition.type === "stdio" || !isRecord(oauth)) return [];
  return Object.keys(oauth)
    .filter((key) => !Object.hasOwn(definition.oauth ?? {}, key))
    .map((key) => ({ path: ["oauth", key], message: `"oauth.${key}" is ignored` }));
}

/** No shell stands between an entry and its server, so `$NAME` would arrive as the credential or the path. */
function unexpandedWords(definition: ServerDefinition) {
  if (definition.type !== "stdio") return [];
  return definition.args.flatMap((arg, index) =>
    /^(--[\w-]+=)?(\$[A-Z]+(_[A-Z\d]+)+|\$(HOME|PWD|TOKEN))($|\/)/.test(arg)
      ? {
          path: ["args", `${index}`],
          message: `"args.${index}" is passed as written; a variable needs braces, as \${NAME}`,
        }
      : [],
  );
}

function foreignReferences(definition: ServerDefinition) {
  // Every command reads every entry, and few have a prefixed reference.
  if (!/\$\{\w+[:.]/.test(JSON.stringify(definition))) return [];
  return definitionReferences(definition)
    .filter(({ kind }) => kind === "foreign")
    .map(({ path, written }) => ({
      path,
      message: `${written} is another client's placeholder; replace it with an environment variable, as \${NAME}`,
    }));
}
