import { findProject, type ValidEntry } from "@mcpyard/config";
import { type HostOptions, resolveHost, YardError } from "@mcpyard/core";
import { quoted } from "../errors.js";
import { resolveAddress } from "./address.js";
import { ownerOf } from "./claims.js";
import { authOf } from "./server-auth.js";

/** Checks that an entry can have a client secret, and gives the function that stores one. It sends nothing. */
export async function clientSecretKeeper(
  { name, scope, definition }: Pick<ValidEntry, "name" | "scope" | "definition">,
  options: HostOptions = {},
): Promise<(secret: string) => Promise<void>> {
  if (definition.type === "stdio" || !definition.oauth?.clientId) {
    throw new YardError("CLIENT_REQUIRED", `${quoted(name)} has no client ID for the secret to belong to`, {
      hint: "Set oauth.clientId.",
    });
  }
  const { clientSecret, clientSecretFile } = definition.oauth;
  const { cwd, home } = resolveHost(options);
  const { root } = findProject(cwd, home);
  const resolved = await resolveAddress(
    { name, scope, definition, folder: root, projectRoot: root },
    options,
  );
  // With these, it refuses a secret that the entry's own would hide.
  const own = { clientSecret, clientSecretFile };
  return authOf(resolved, options, {
    ...own,
    label: quoted(name),
    owner: ownerOf({ name, scope }, root, options),
  }).storeClientSecret;
}
