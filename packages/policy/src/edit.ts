import { findProject, type JsonPath, parseDocument, removeKey, setKeys, valueAt } from "@mcpyard/config";
import type { ServerPolicy } from "@mcpyard/config/settings";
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
import { untilInForce } from "./in-force.js";
import { localOwners, policyError } from "./read.js";
import type { Verdict } from "./rules.js";
import { noteRules } from "./user-config.js";

/** Whether an edit is for this project or for all. */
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

/** Confines a server with these allowances in the user config, or with `undefined` no longer. Resolves to the file. */
export function setSandbox(
  server: string,
  sandbox: ServerPolicy["sandbox"],
  options: PolicyEditOptions = {},
): Promise<string> {
  return editPolicy([server], { sandbox }, options);
}

/** Shares a server in the user config, or with `undefined` says nothing of that. Resolves to the file. */
export function setShare(
  server: string,
  share: boolean | undefined,
  options: PolicyEditOptions = {},
): Promise<string> {
  return editPolicy([server], { share }, options);
}

/** Sets keys below one of the user's `policy` blocks. An `undefined` value removes its key, and what that leaves empty. */
async function editPolicy(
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
    noteRules(host, text);
    return text === "" ? original : text;
  });
  await untilInForce();
  return file;
}

function isEmpty(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).length === 0;
}
