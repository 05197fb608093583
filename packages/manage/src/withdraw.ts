// Taking an approval back. A shared process has no caller that would notice, so it is stopped here.
import { stopShared } from "@mcpyard/client/sharing";
import { type ConfigOptions, findProject } from "@mcpyard/config";
import { type HostOptions, resolveHost } from "@mcpyard/core";
import { rejectServer, resetProjectChoices } from "@mcpyard/trust";

/** `rejectServer`, which also ends the entry's shared process. */
export async function rejectEntry(name: string, options: ConfigOptions = {}): Promise<void> {
  await rejectServer(name, options);
  await stopShared({ name, scope: "project", project: rootOf(options) }, options);
}

/** `resetProjectChoices`, which also ends the shared processes of the entries that are pending again. */
export async function resetChoices(options: HostOptions & { all?: boolean } = {}): Promise<number> {
  const forgotten = await resetProjectChoices(options);
  await stopShared({ scope: "project", project: options.all ? undefined : rootOf(options) }, options);
  return forgotten;
}

function rootOf(options: HostOptions): string {
  const { cwd, home } = resolveHost(options);
  return findProject(cwd, home).root;
}
