import { type JsonDocument, valueAt } from "@mcpyard/config";
import {
  logProblems,
  type McpSettings,
  type Profile,
  readUserSettings,
  type UserSettingsOptions,
} from "@mcpyard/config/settings";
import { policyFaults, readCallers } from "@mcpyard/policy";
import type { Steps } from "./keys.js";
import { idOf, profilesIn } from "./place.js";

/** What the config's own readers find wrong with the section or profile that a key is in. */
export function faultsAround(
  document: JsonDocument,
  [section = "", id]: Steps,
  agents: UserSettingsOptions["agents"] = [],
): string[] {
  const value = valueAt(document.value, [section]) ?? undefined;
  if (value === undefined) return [];
  const said = (problems: readonly { message: string }[]) => problems.map(({ message }) => message);
  if (section === "log") return said(logProblems(document));
  if (section === "policy") return said(policyFaults(document, [section], value));
  if (section === "callers") return said(readCallers(document, [section]).problems);
  if (section === "mcp") return said(readUserSettings({ profiles: [], mcp: value as McpSettings }).problems);
  const profile = profilesIn(document).findLast((item, index) => idOf(item, index) === id);
  if (section !== "profiles" || profile === undefined) return [];
  const { problems } = readUserSettings({ profiles: [profile as Profile], agents });
  const rules = policyFaults(document, [section, "0", "policy"], valueAt(profile, ["policy"]) ?? {});
  return said([...problems, ...rules]).map((message) =>
    message.replace('"profiles.0', () => `"profiles.${id}`),
  );
}
