import { type ProcessGroup, spawnGroup } from "@mcpyard/core/process";
import type { Command } from "@mcpyard/programs";
import { type Cell, startInside } from "./bubblewrap.js";

/** How to start a program, as plain data, so that another process can do it. */
export type StartPlan = Command | { readonly cell: Cell };

/** With pipes for its three streams. `onRefusal` gets each host that a sandbox refuses. */
export function startProcess(plan: StartPlan, onRefusal?: (host: string) => void): ProcessGroup {
  if ("cell" in plan) return startInside(plan.cell, onRefusal);
  return spawnGroup(plan.command, plan.args, { cwd: plan.cwd, env: plan.env, stdio: "pipe" });
}
