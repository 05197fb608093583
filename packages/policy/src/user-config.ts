// The ways in which a user config can hide its rules without a fault in any of them.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type JsonDocument, type JsonPath, type Problem, parseDocument, problemFrom } from "@mcpyard/config";
import { type Host, isRecord, quietly, readTextFile, statOf, yardPaths } from "@mcpyard/core";
import { faultAt } from "./check.js";

export const HAS_POLICY_KEY = /\bpolicy["'”]?\s*[:{]/i;

const OWN_KEYS = new Set(["mcpServers", "projects", "profiles", "policy", "callers"]);
/** How people mark a key as a note, or as set aside. */
const SET_ASIDE = /^(_|\$|\/\/|#|x-)/;
const GONE_WAITS = 10;
const GONE_WAIT_MS = 10;

/** A blank file cannot say whether it had rules a moment ago, so a note beside the other state does. */
function noteOf(host: Host) {
  const { configFile, stateDir } = yardPaths(host);
  const path = join(stateDir, "config-has-rules");
  const isSet = statOf(path) !== undefined && quietly(() => readTextFile(path)) === configFile;
  return {
    isSet,
    set(hasRules: boolean): void {
      if (hasRules === isSet) return;
      quietly(() => {
        if (!hasRules) return rmSync(path);
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        writeFileSync(path, configFile, { mode: 0o600 });
      });
    },
  };
}

/** Notes whether the user config has rules, now that it holds this whole text. */
export function noteRules(host: Host, text: string): void {
  noteOf(host).set(HAS_POLICY_KEY.test(text));
}

/** The user config's text, and the fault that keeps its rules from being known, if there is one. */
export function readUserText(host: Host): { text: string | undefined; unknown?: Problem } {
  const source = yardPaths(host).configFile;
  const note = noteOf(host);
  let text = readTextFile(source);
  // Some editors remove a file as they save it. The note is then cleared, so this waits only once.
  for (let waits = 0; text === undefined && note.isSet && waits < GONE_WAITS; waits++) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, GONE_WAIT_MS);
    text = readTextFile(source);
  }
  try {
    const given = text ?? "{}";
    if ((quietly(() => JSON.parse(given)) ?? parseDocument(given, source).value) !== undefined) {
      note.set(HAS_POLICY_KEY.test(given));
      return { text };
    }
  } catch (error) {
    if (HAS_POLICY_KEY.test(text ?? "")) note.set(true);
    return note.isSet || isCutOff(text ?? "") ? { text, unknown: problemFrom(error, source) } : { text };
  }
  const message = "is empty, and had rules before. Restore it, or write {} in it to do without them";
  return note.isSet ? { text, unknown: { severity: "error", source, line: 1, message } } : { text };
}

/** Whether it ends before its outermost object does. Rules may stand in the part that is missing. */
function isCutOff(text: string): boolean {
  const bare = text.replace(/"(?:\\.|[^"\\\n])*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, "");
  const count = (brace: string) => bare.split(brace).length - 1;
  return count("{") > count("}") || count("{") === 0;
}

/** Rules that stand where nothing reads them, such as under a misspelt `projects`. */
export function strayFaults(document: JsonDocument, localOwners: readonly JsonPath[]): Problem[] {
  const { value, source } = document;
  if (!isRecord(value))
    return holdsRules(value, 2)
      ? [{ severity: "error", source, line: 1, message: "must hold an object" }]
      : [];
  const stray = Object.keys(value)
    .filter((key) => !OWN_KEYS.has(key) && !SET_ASIDE.test(key) && holdsRules(value[key], 2))
    .map((key) =>
      faultAt(
        document,
        [key],
        'is not a setting, so its rules would not apply. Did you mean "projects" or "callers"?',
      ),
    );
  const { projects } = value;
  if (holdsRules(projects, Array.isArray(projects) ? 2 : 0))
    stray.push(faultAt(document, ["projects"], "must be an object with a key for each project's path"));
  const owners = [["projects"], ...localOwners].map((path) => JSON.stringify(path));
  const repeated = document.repeatedKeys
    .filter(({ path }) => owners.includes(JSON.stringify(path)))
    .map(({ path, lines }) => faultAt(document, path, `is given twice, on lines ${lines.join(" and ")}`));
  return [...stray, ...repeated];
}

/** Whether there is a `policy` block in it, at most that many levels down. A server may be named `policy`. */
function holdsRules(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  const { policy } = value as { policy?: unknown };
  if (isRecord(policy) && typeof (policy.command ?? policy.url) !== "string") return true;
  return depth > 0 && Object.values(value).some((inner) => holdsRules(inner, depth - 1));
}
