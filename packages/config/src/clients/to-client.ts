import { isRecord, ownValue } from "@mcpyard/core";
import type { ServerDefinition } from "../entry/schema.js";
import { isEmpty, mapTexts, put, take } from "./draft.js";
import { type Draft, type Format, type Loss, Untranslatable, type Writing } from "./format.js";
import { type ClientName, FORMATS } from "./formats/index.js";
import { NO_VARIABLES } from "./syntax.js";
import { changeFolderInShell } from "./working-folder.js";
import { type Surroundings, writeText } from "./write-text.js";

/** A server in a client's own format. */
export interface ClientEntry {
  /** Absent if the client cannot run the server at all; `losses` then says why. */
  readonly entry?: Record<string, unknown>;
  readonly losses: readonly Loss[];
  /**
   * Variables to set in the client's own environment, each to an unexpanded value. Codex forwards
   * variables only by name, so `"env": {"A": "${B}"}` needs `A` set there. Each is in `losses` too.
   */
  readonly requiredEnv: Readonly<Record<string, string>>;
}

/** The keys whose values are never expanded, by us or by a client. */
export const VERBATIM_KEYS = ["headersHelper", "includeTools", "excludeTools"];

/**
 * Translates a definition. References stay references and literal text stays literal, secrets
 * included. To start the result, take the definition from an `ApprovedServer`.
 */
export function toClientEntry(
  client: ClientName,
  definition: ServerDefinition,
  surroundings: Surroundings,
): ClientEntry {
  const format = FORMATS[client];
  const losses: Loss[] = [];
  const requiredEnv = new Map<string, string>();
  const writing: Writing = {
    isSet: (variable) => Boolean(ownValue(surroundings.env, variable)),
    lose: (path, reason) => void losses.push({ path, reason }),
    require(path, name, template) {
      requiredEnv.set(name, template);
      writing.lose(path, `${format.title} passes only whole variables; set ${name} to this value for it`);
    },
  };
  try {
    const entry = writeEntry(format, definition, surroundings, writing);
    return { entry, losses, requiredEnv: Object.fromEntries(requiredEnv) };
  } catch (fault) {
    if (!(fault instanceof Untranslatable)) throw fault;
    return { losses: [{ ...fault }], requiredEnv: {} };
  }
}

function writeEntry(format: Format, source: ServerDefinition, surroundings: Surroundings, writing: Writing) {
  const { title } = format;
  const definition = spellOutHome(source);
  // Windows has no `sh`, so there `cwd` is reported as lost.
  const needsShell = process.platform !== "win32" && !format.fields.some(({ ours }) => ours === "cwd");
  const fields = needsShell ? [...format.fields, { ours: "cwd" }] : format.fields;
  const { own, typeInferred, ...draft }: Draft = format.write(definition, writing);
  const entry: Draft = {};
  // A remote entry's `cwd` is only where its helper runs.
  if (definition.type !== "stdio" && take(draft, "cwd") !== undefined && definition.headersHelper)
    writing.lose("cwd", `${title} chooses the helper's folder itself`);
  for (const { ours, theirs = ours, plain, write = (value: unknown) => value } of fields) {
    const value = take(draft, ours);
    if (value === undefined || (isEmpty(value) && ours !== "includeTools")) continue;
    if (ours.endsWith("Tools") && /[*?[{(!|\\]/.test(`${value}`))
      writing.lose(ours, `${title} takes each pattern for a tool's exact name`);
    const syntax = plain ? NO_VARIABLES : format.syntax;
    const written = VERBATIM_KEYS.includes(ours)
      ? value
      : mapTexts(value, ours, (text, path) =>
          writeText(text, { title, syntax, path, definition, surroundings, writing }),
        );
    put(entry, theirs, write(written));
  }
  for (const [key, value] of Object.entries(draft)) {
    const paths = isRecord(value) ? Object.keys(value).map((inner) => `${key}.${inner}`) : [key];
    if (value !== undefined && !(key === "excludeTools" && isEmpty(value)))
      for (const path of paths) writing.lose(path, `${title} has no such setting`);
  }
  const whole = { ...(needsShell ? changeFolderInShell(entry) : entry), ...(own as Draft | undefined) };
  return format.reshape?.(whole) ?? whole;
}

/** We expand a leading `~` in these keys, and other clients do not. */
function spellOutHome(definition: ServerDefinition): ServerDefinition {
  const copy: Draft = { ...definition };
  for (const key of ["command", "cwd", "envFile"]) {
    const path = copy[key];
    if (typeof path === "string") copy[key] = path.replace(/^~(?=$|[/\\])/, () => "${userHome}");
  }
  return copy as ServerDefinition;
}
