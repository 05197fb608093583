// Rules go by name, so a server that moves in under another name would slip from under them.
import type { Host } from "@mcpyard/core";
import { listRules, type Rule, readPolicy, setRules } from "@mcpyard/policy";
import { ruledProjects } from "../restrictions.js";

/** One of the user's rules, and the project that it is for unless it is for all. */
export interface OwnRule extends Pick<Rule, "tool" | "verdict"> {
  readonly project: string | undefined;
}

/** What the user denies, or asks about, under exactly this name: in one project, or else in any. */
export function rulesNaming(name: string, folder: string | undefined, host: Host): OwnRule[] {
  return [undefined, ...(folder ? [folder] : ruledProjects(host))].flatMap((project) =>
    listRules(readPolicy({ ...host, cwd: project ?? host.cwd }).layers)
      .filter(({ scope }) => scope === (project ? "local" : "user"))
      .flatMap(({ server, tool, verdict }) =>
        server === name && verdict !== "allow" ? { tool, verdict, project } : [],
      ),
  );
}

export async function addRules(name: string, rules: readonly OwnRule[], host: Host): Promise<void> {
  const groups = new Map<string, OwnRule[]>();
  for (const rule of rules) {
    const key = `${rule.verdict} ${rule.project}`;
    groups.set(key, [...(groups.get(key) ?? []), rule]);
  }
  for (const group of groups.values()) {
    const { verdict, project } = group[0] as OwnRule;
    const tools = group.map(({ tool }) => tool);
    await setRules(name, tools, verdict, { ...host, cwd: project ?? host.cwd, everywhere: !project });
  }
}
