import {
  type AddOptions,
  type AddResult,
  addServers,
  entryJson,
  parseEntry,
  prepareEntry,
} from "@mcpyard/config";
import { type Host, resolveHost, YardError } from "@mcpyard/core";
import { literalSecrets } from "@mcpyard/core/secrets";
import { anchored } from "./anchor.js";
import { type CleanUp, type CleanUpOptions, cleanUpAfter } from "./clean-up.js";
import { secretMoverFor } from "./secret-mover.js";

/** Where to save an entry, and how to clean up after one that it replaces. */
export interface SaveOptions extends AddOptions, CleanUpOptions {}

/** What was saved, and what went with the entries that it replaced. */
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
  const host = resolveHost(options);
  const placed = anchored(given, options.scope, host);
  const entry = options.scope === "project" ? placed : await fitForUserConfig(name, placed, host);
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

/** In a user config that could be committed, an entry refers to stored secrets in place of its own. */
async function fitForUserConfig(name: string, entry: unknown, host: Host): Promise<unknown> {
  const parsed = parseEntry(entry);
  if (literalSecrets(entryJson(parsed)).length === 0) return entry;
  const mover = secretMoverFor(host);
  if (!mover) return entry;
  const { definition, secrets } = await mover.secure(name, parsed.definition);
  const json = prepareEntry(name, entryJson({ ...parsed, definition }), "user");
  const left = literalSecrets(json);
  if (left.length > 0)
    throw new YardError(
      "SECRET_IN_PROJECT",
      `"${name}" holds a literal secret in ${left.join(", ")}, and your config is in a repository`,
      {
        hint: "Refer to a variable instead.",
      },
    );
  await mover.save(secrets);
  return json;
}
