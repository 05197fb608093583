import { type StoredSecret, secretIndex, secretValue, secretValues } from "@mcpyard/config";
import { didYouMean, type HostOptions, printable, resolveHost, YardError } from "@mcpyard/core";

const MAX_SECRETS = 10_000;

/** The size of the largest secret that can be stored. */
export const MAX_SECRET_BYTES = 64 * 1024;

/** A value to keep, or a shell command that prints it at each start of a server. */
export type SecretSource = { value: string } | { command: string };

/** Throws `NAME_INVALID`, without quoting the name: it may be the secret, given in the wrong place. */
export function assertSecretName(name: string): void {
  if (/^[A-Za-z_][\w.-]{0,127}$/.test(name)) return;
  throw new YardError("NAME_INVALID", "That cannot name a secret", {
    hint: 'A name has up to 128 letters, digits, "_", "-" and ".", and starts with a letter or "_".',
  });
}

/** Stores or replaces what `${secret:NAME}` stands for, and `${NAME}` where that variable is unset. */
export async function storeSecret(
  name: string,
  source: SecretSource,
  options: HostOptions = {},
): Promise<void> {
  assertSecretName(name);
  const text = "value" in source ? source.value : source.command;
  if (text.trim() === "" || text.includes("\0"))
    throw new YardError("OPTION_INVALID", `The secret ${name} is blank or is not text, so it was not stored`);
  if (Buffer.byteLength(text) > MAX_SECRET_BYTES)
    throw new YardError("LIMIT_EXCEEDED", `The secret ${name} is larger than the limit of 64 KiB`);
  const host = resolveHost(options);
  const index = secretIndex(host);
  const others = (secrets: StoredSecret[]) => secrets.filter((secret) => secret.name !== name);
  if (others(index.read().secrets).length >= MAX_SECRETS)
    throw new YardError("LIMIT_EXCEEDED", `The limit of ${MAX_SECRETS} stored secrets is reached`);

  const credentials = secretValues(host);
  // In this order, a kill between two steps leaves the old secret or the new one.
  if ("value" in source) await credentials.set(name, source.value);
  await index.update((state) => {
    state.secrets = [...others(state.secrets), "value" in source ? { name } : { name, command: text }];
  });
  if ("command" in source) await credentials.delete(name);
}

/** The stored secrets by name, without their values. */
export function listSecrets(options: HostOptions = {}): StoredSecret[] {
  const { secrets } = secretIndex(resolveHost(options)).read();
  return secrets.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** A stored secret's value. It runs the secret's command, if it has one. */
export async function readSecret(name: string, options: HostOptions = {}): Promise<string | undefined> {
  const secret = listSecrets(options).find((candidate) => candidate.name === name);
  return secret && secretValue(secret, resolveHost(options));
}

/** Throws `SECRET_UNKNOWN`. */
export async function removeSecret(name: string, options: HostOptions = {}): Promise<void> {
  const secrets = listSecrets(options);
  const listed = secrets.find((secret) => secret.name === name);
  const credentials = secretValues(resolveHost(options));
  // A bundle's secrets have a slash in their names, and go with the bundle.
  const isHeld = !name.includes("/") && (await credentials.get(name)) !== undefined;
  if (!listed && !isHeld) {
    const hint = didYouMean(
      name,
      secrets.map((secret) => secret.name),
    );
    throw new YardError("SECRET_UNKNOWN", `No secret named "${printable(name)}"`, { hint });
  }
  if (!isHeld && listed?.command === undefined)
    options.logger?.warn(
      `No server gets ${name} now, but its value was out of reach. Remove it again where the keychain is open.`,
    );
  await credentials.delete(name);
  await secretIndex(resolveHost(options)).update((state) => {
    state.secrets = state.secrets.filter((secret) => secret.name !== name);
  });
}
