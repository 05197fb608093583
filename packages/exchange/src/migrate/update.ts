import { type Problem, problemFrom } from "@mcpyard/config";
import { bridgeTarget, CLIENTS, type ClientName, clientFormat } from "@mcpyard/config/clients";
import { type HostOptions, resolveHost } from "@mcpyard/core";
import { applySteps } from "./apply.js";
import { migratedFiles } from "./journal.js";
import { Reading } from "./reading.js";
import { repairedBridge } from "./repair.js";
import { readSettled } from "./rewrite.js";
import { serversOfUserFile } from "./user-file.js";

/**
 * After a user entry or its policy has changed: has each migrated client that withholds variables pass on those which
 * the server now needs, or without `name` all servers. Resolves to the clients that were changed, and need a restart.
 */
export async function updateBridges(
  name: string | undefined,
  options: HostOptions = {},
): Promise<{ clients: ClientName[]; problems: Problem[] }> {
  const host = resolveHost(options);
  const ours = new Reading(host);
  const clients: ClientName[] = [];
  const problems: Problem[] = [];
  for (const client of CLIENTS.filter((each) => clientFormat(each).serverEnv)) {
    for (const file of migratedFiles(client, host)) {
      try {
        const found = await readSettled(file, (text) => serversOfUserFile(client, file, text, host));
        const steps = [...(found?.values() ?? [])].flatMap((server) => {
          const target = bridgeTarget(server.definition)?.name;
          const entry =
            target && target === (name ?? target) && repairedBridge(server, { client, host }, ours);
          return entry ? { server, entry } : [];
        });
        if (steps.length > 0 && (await applySteps(client, file, steps, host)).length < steps.length)
          clients.push(client);
      } catch (error) {
        problems.push(problemFrom(error, file));
      }
    }
  }
  return { clients, problems };
}
