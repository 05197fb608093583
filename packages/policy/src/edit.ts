import { setTimeout as sleep } from "node:timers/promises";
import { findProject, type JsonPath, parseDocument, removeKey, setKeys, valueAt } from "@mcpyard/config";
import {
  type HostOptions,
  isRecord,
  printable,
  resolveHost,
  updateFile,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { policyFaults, toolKeyFault } from "./check.js";
import { localOwners, policyError } from "./read.js";
import type { Verdict } from "./rules.js";

/** A running process looks at the files before a call, but no more often than this. */
export const RECHECK_MS = 10;

/** Resolves once every later call, in any process, will see what has just been written. */
export function untilInForce(): Promise<void> {
  return sleep(RECHECK_MS + 2);
}

export interface PolicyEditOptions extends HostOptions {
  /** In every project. Default: only in this one. */
  everywhere?: boolean | undefined;
}

/** Gives tools of a server a verdict in the user config, or with `undefined` removes their rules. Resolves to the file. */
export async function setRules(
  server: string,
  tools: readonly string[],
  verdict: Verdict | undefined,
  options: PolicyEditOptions = {},
): Promise<string> {
  for (const tool of tools) {
    const fault = toolKeyFault(tool);
    if (fault) throw new YardError("OPTION_INVALID", `"${printable(tool.slice(0, 300))}" ${fault}`);
  }
  return editPolicy([server, "tools"], Object.fromEntries(tools.map((tool) => [tool, verdict])), options);
}

/** Sets keys below one of the user's `policy` blocks. An `undefined` value removes its key, and what that leaves empty. */
export async function editPolicy(
  below: JsonPath,
  values: Record<string, unknown>,
  options: PolicyEditOptions,
): Promise<string> {
  const host = resolveHost(options);
  const project = findProject(host.cwd, host.home);
  const file = yardPaths(host).configFile;
  await updateFile(file, (original) => {
    let text = original ?? "";
    const owners = options.everywhere ? [[]] : localOwners(parseDocument(text, file), project, host);
    const blocks = (owners.length > 0 ? owners : [["projects", project.key]]).map((owner) => [
      ...owner,
      "policy",
    ]);
    const current = (path: JsonPath) => valueAt(parseDocument(text, file).value, path);
    const block = blocks.find((path) => current(path) !== undefined) ?? (blocks[0] as JsonPath);
    const path = [...block, ...below];
    const given = Object.entries(values).filter(([, value]) => value !== undefined);
    if (given.length > 0) text = setKeys(text, file, path, Object.fromEntries(given));
    for (const [key, value] of Object.entries(values)) {
      if (value !== undefined || current([...path, key]) === undefined) continue;
      text = removeKey(text, file, [...path, key]);
      for (
        let empty = path;
        empty.length >= block.length && isEmpty(current(empty));
        empty = empty.slice(0, -1)
      )
        text = removeKey(text, file, empty);
    }
    const error = policyError({
      problems: policyFaults(parseDocument(text, file), block, current(block) ?? {}),
    });
    if (error) throw error;
    return text === "" ? original : text;
  });
  await untilInForce();
  return file;
}

function isEmpty(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).length === 0;
}
