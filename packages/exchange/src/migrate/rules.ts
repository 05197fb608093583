// The rules that keep a server as restricted after its move as it was before.
import { findProject } from "@mcpyard/config";
import type { FoundServer } from "@mcpyard/config/clients";
import type { Host } from "@mcpyard/core";
import { listRules, type Rule, readPolicy, setRules } from "@mcpyard/policy";
import { ruledProjects } from "../restrictions.js";

/** One of the user's rules, and the project that it is for unless it is for all. */
export interface OwnRule extends Pick<Rule, "tool" | "verdict"> {
  readonly project: string | undefined;
}

/** What the user denies, or asks about, under exactly this name: in one project, or else in any. A new name would slip from under it. */
export function rulesNaming(name: string, folder: string | undefined, host: Host): OwnRule[] {
  return [undefined, ...(folder ? [folder] : ruledProjects(host))].flatMap((project) =>
    listRules(readPolicy({ ...host, cwd: project ?? host.cwd }).layers)
      .filter(({ scope }) => scope === (project ? "local" : "user"))
      .flatMap(({ server, tool, verdict }) =>
        server === name && verdict !== "allow" ? { tool, verdict, project } : [],
      ),
  );
}

/** What single projects deny of a user's server in Claude Code, which we obeyed for as long as it was synced. */
export function projectDenials(server: FoundServer, folders: readonly string[], { home }: Host): OwnRule[] {
  const roots = new Set(folders.map((folder) => findProject(folder, home).root));
  return [...roots].flatMap((project) => {
    const denials = server.projectDenials(project);
    const tools = (denials?.certain ?? denials)?.excludeTools ?? [];
    return tools.map((tool) => ({ tool, verdict: "deny" as const, project }));
  });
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
