import { type ConfigOptions, entryJson, findProject, type ValidEntry } from "@mcpyard/config";
import { errorCode, type HostOptions, printable, resolveHost, YardError } from "@mcpyard/core";
import { succeed } from "./approvals.js";
import { findServer, unavailableError } from "./find.js";
import {
  type GateOptions,
  loadServers,
  type ServerList,
  type ServerStatus,
  withNewChoices,
} from "./load-servers.js";
import { originOf } from "./origin.js";
import { type Decision, decisionStore, switchStore } from "./stores.js";

/** The valid `.mcp.json` entry of that name. Throws `NOT_A_PROJECT_SERVER` for one in another scope. */
export function findProjectEntry(list: ServerList, name: string): ValidEntry {
  const { entry: any } = findServer(list, name);
  const status = list.statuses.find(({ entry }) => entry.name === name && entry.scope === "project");
  if (!status) {
    throw new YardError(
      "NOT_A_PROJECT_SERVER",
      `"${printable(name)}" is in ${any.scope} scope; only project entries are approved or rejected`,
      {
        remedy: { action: "disable", server: name },
      },
    );
  }
  if (status.state === "invalid") throw unavailableError(status);
  return status.entry;
}

/**
 * Approves the project entry of that name, if it is still the one that was reviewed, and resolves to its
 * new status. Throws `DIGEST_MISMATCH` if it is not. Call it only on a person's yes.
 */
export async function approveServer(
  name: string,
  digest: string,
  options: GateOptions = {},
): Promise<ServerStatus> {
  const list = options.list ?? loadServers(options);
  const entry = findProjectEntry(list, name);
  if (entry.digest() !== digest) {
    throw new YardError(
      "DIGEST_MISMATCH",
      `"${printable(name)}" is not the definition with that digest, so it was not approved`,
      {
        remedy: { action: "approve", server: name },
      },
    );
  }
  await record(
    {
      project: list.project.key,
      name,
      verdict: "approved",
      digest,
      entry: entryJson(entry),
      origin: originOf(list.project),
    },
    options,
  );
  return findServer(withNewChoices(list, options), name, "project");
}

/** Rejects the project entry of that name, whatever it is later changed to. */
export async function rejectServer(name: string, options: ConfigOptions = {}): Promise<void> {
  const list = loadServers(options);
  try {
    findProjectEntry(list, name);
  } catch (error) {
    if (errorCode(error) !== "SERVER_INVALID") throw error;
  }
  await record({ project: list.project.key, name, verdict: "rejected" }, options);
}

function record(decision: Decision, options: HostOptions): Promise<void> {
  return decisionStore(resolveHost(options)).update((state) => {
    const before = state.decisions.find(
      ({ project, name }) => project === decision.project && name === decision.name,
    );
    state.decisions = [...state.decisions.filter((row) => row !== before), succeed(before, decision)];
  });
}

/**
 * Makes the project entries of this project, or of `all`, pending again. Resolves to how many
 * decisions were forgotten.
 */
export async function resetProjectChoices(options: HostOptions & { all?: boolean } = {}): Promise<number> {
  const host = resolveHost(options);
  const { key } = findProject(host.cwd, host.home);
  const isReset = (row: { project?: string | undefined }) => options.all || row.project === key;
  let forgotten = 0;
  await decisionStore(host).update((state) => {
    forgotten = state.decisions.filter(isReset).length;
    state.decisions = state.decisions.filter((row) => !isReset(row));
  });
  await switchStore(host).update((state) => {
    state.switches = state.switches.filter((row) => row.scope !== "project" || !isReset(row));
  });
  return forgotten;
}
