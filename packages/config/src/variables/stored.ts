import { join } from "node:path";
import { type Host, onFirstUse, stateFile, yardPaths } from "@mcpyard/core";
import type { CredentialStore } from "@mcpyard/core/credentials";
import * as z from "zod/mini";
import type { Scope } from "../entry/entry.js";
import type { ServerDefinition } from "../entry/schema.js";
import { definitionReferences } from "./references.js";

const secretSchema = () =>
  z.looseObject({
    name: z.string(),
    /** A shell command that prints the value. Without one, the credential store holds it. */
    command: z.optional(z.string()),
  });

/** A secret that the user has stored by name. */
export type StoredSecret = z.infer<ReturnType<typeof secretSchema>>;

const secretsSchema = onFirstUse(() => z.looseObject({ secrets: z.array(secretSchema()) }));

/** The names of the user's secrets. A keychain cannot be listed, and asking it may prompt. */
export function secretIndex(host: Host) {
  return stateFile(join(yardPaths(host).stateDir, "secrets.json"), {
    version: 1,
    get schema() {
      return secretsSchema();
    },
    empty: () => ({ secrets: [] as StoredSecret[] }),
  });
}

const keyOf = (id: string) => `secret:${id}`;

/** Whether it names a bundle's setting. The bundle's entry holds that name, and no index does. */
export function isBundleSecret(id: string): boolean {
  return id.startsWith("mcpb/");
}

/** The values that `${secret:ID}` stands for, by ID. */
export function secretValues(host: Host): CredentialStore {
  const isListed = (key: string) => isBundleSecret(key.slice(keyOf("").length));
  const opened = import("@mcpyard/core/credentials").then(({ openCredentialStore }) =>
    openCredentialStore({ ...host, isListed }),
  );
  return {
    get: async (id) => (await opened).get(keyOf(id)),
    set: async (id, value) => (await opened).set(keyOf(id), value),
    delete: async (id) => (await opened).delete(keyOf(id)),
  };
}

/** The stored secrets that an entry would get: those that it names, and those that stand in for an unset variable. */
export function storedSecretsOf(
  { scope, definition }: { scope: Scope; definition: ServerDefinition },
  host: Host,
  /** Counts a variable that is set now too, since it may not be when the server starts. */
  { evenIfSet = false } = {},
): StoredSecret[] {
  const wanted = definitionReferences(definition).filter(
    ({ kind, name }) => kind === "secret" || (kind === "env" && (evenIfSet || !host.env[name])),
  );
  if (wanted.length === 0) return [];
  const named = new Map(
    secretIndex(host)
      .read()
      .secrets.map((secret) => [secret.name, secret]),
  );
  // A bundle's settings are in no index. No repository or other tool's file can ask for them.
  const isUsersFile = scope === "user" || scope === "local";
  const found = wanted.flatMap(
    ({ kind, name }) => named.get(name) ?? (kind === "secret" && isUsersFile ? { name } : []),
  );
  return [...new Map(found.map((secret) => [secret.name, secret])).values()];
}

/** A secret's value, if it has one. Throws `SECRET_COMMAND_FAILED`. */
export async function secretValue({ name, command }: StoredSecret, host: Host): Promise<string | undefined> {
  if (command !== undefined)
    return (await import("./secret-command.js")).runSecretCommand(name, command, host);
  return secretValues(host).get(name);
}
