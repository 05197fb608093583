import { type AddOptions, type AddResult, addServers, parseEntry } from "@mcpyard/config";
import { type CleanUp, type CleanUpOptions, cleanUpAfter } from "./clean-up.js";

export interface SaveOptions extends AddOptions, CleanUpOptions {}

export interface SaveResult extends AddResult, CleanUp {}

/** Adds or replaces entries by name, in one write, and cleans up after those that they replace. */
export async function saveServers(
  servers: Readonly<Record<string, unknown>>,
  options: SaveOptions,
): Promise<SaveResult> {
  const result = await addServers(servers, options);
  return { ...result, ...(await cleanUpAfter(result.replaced, "replaced", options)) };
}

/** Saves one entry. A `clientSecret` goes to the credential store, for the entry's `oauth.clientId`. */
export async function saveServer(
  name: string,
  entry: unknown,
  { clientSecret, ...options }: SaveOptions & { clientSecret?: string | undefined },
): Promise<SaveResult> {
  if (clientSecret === undefined) return saveServers({ [name]: entry }, options);
  const { clientSecretKeeper } = await import("@mcpyard/client/auth");
  // First, so that an entry whose secret has no place is not saved without it.
  const keep = await clientSecretKeeper(
    { name, scope: options.scope, definition: parseEntry(entry).definition },
    options,
  );
  const result = await saveServers({ [name]: entry }, options);
  await keep(clientSecret);
  return result;
}
