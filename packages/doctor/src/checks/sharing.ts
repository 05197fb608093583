import type { Yard } from "@mcpyard/client";
import { listShared } from "@mcpyard/client/sharing";
import { counted } from "@mcpyard/core";
import { isShared } from "@mcpyard/policy";
import type { Finding } from "../report.js";

/** Says which servers are shared, and where one has several processes, so that its callers see different states. */
export async function checkSharing(yard: Yard): Promise<Finding[]> {
  const shared = yard
    .connections()
    .filter(
      ({ server }) => server.definition.type === "stdio" && isShared(yard.oversight.policy.layers, server),
    );
  // If they cannot be listed, each has failed to start and says why.
  const running = shared.length > 0 ? await listShared(yard.options).catch(() => []) : [];
  return shared.map(({ name, server }) => {
    const own = running.filter((each) => each.name === name && each.project === server.projectRoot);
    const isSplit = own.length > 1;
    return {
      kind: "shared",
      severity: isSplit ? "warning" : "info",
      server: name,
      message: isSplit
        ? `is shared, but has ${own.length} processes in this project, each with its own state`
        : "is shared, so its process runs in the background and keeps its state",
      evidence: own.map(
        ({ pid, folder, callers }) => `process ${pid} in ${folder}, ${counted(callers, "caller")}`,
      ),
      fix: isSplit
        ? 'Its callers differ in folder or variables. Fix those in its entry, by "cwd" and "env".'
        : "Unshare it to give each caller a process of its own.",
    };
  });
}
