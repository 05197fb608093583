import { type AddOptions, type AddResult, addServers, parseEntry } from "@mcpyard/config";
import { resolveHost } from "@mcpyard/core";
import { anchored } from "./anchor.js";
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

/** Saves one entry as a person gave it, so its relative paths start from the working folder. A `clientSecret` goes to the credential store, for the entry's `oauth.clientId`. */
export async function saveServer(
  name: string,
  given: unknown,
  { clientSecret, ...options }: SaveOptions & { clientSecret?: string | undefined },
): Promise<SaveResult> {
  const entry = anchored(given, options.scope, resolveHost(options));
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
