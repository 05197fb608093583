import type { Scope } from "@mcpyard/config";
import { type PolicyOptions, readPolicy } from "./read.js";
import { ServerRules } from "./rules.js";

export type Restriction = "rules" | "pin" | "sandbox";

/**
 * Reads the files once, and gives a function that says what restricts a server: all that would be lost
 * if a client ran it directly. What cannot be read counts as a restriction.
 */
export function readRestrictions(
  options: PolicyOptions = {},
): (server: { readonly name: string; readonly scope: Scope }) => Restriction[] {
  const { layers, problems, servers } = readPolicy(options);
  const coversAll = problems.length > 0 || servers.allow !== undefined || servers.deny !== undefined;
  return ({ name }) => (coversAll || new ServerRules(layers, name).restricts ? ["rules"] : []);
}
