import { readSettings } from "@mcpyard/launcher";
import { loadServers } from "@mcpyard/trust";
import type { Cli } from "../../cli.js";
import type { Suggestion } from "./line.js";

export function serverNames(cli: Cli): Suggestion[] {
  const highestLast = loadServers(cli).statuses.toReversed();
  const abouts = new Map(highestLast.map(({ entry, state }) => [entry.name, `${entry.scope}, ${state}`]));
  return Array.from(abouts, ([value, about]) => ({ value, about }));
}

export function profileNames(cli: Cli): Suggestion[] {
  return readSettings(cli).profiles.map(({ id }) => ({ value: id }));
}
