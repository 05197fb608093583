import { join } from "node:path";
import * as z from "zod/mini";
import { errorMessage } from "../errors.js";
import { type Host, type HostOptions, resolveHost, yardPaths } from "../host.js";
import { ownValue } from "../json.js";
import { stateFile } from "../state-file.js";

/** Secrets by key. Start keys with what they are for, as in `oauth:…`. */
export interface CredentialStore {
  get(key: string): Promise<string | undefined>;
  set(key: string, secret: string): Promise<void>;
  delete(key: string): Promise<void>;
}

/**
 * The OS keychain where a durable one answers, else `credentials.json` (0600) in the state folder.
 * `MCPYARD_CREDENTIAL_STORE=file` skips the keychain.
 */
export function openCredentialStore(options: HostOptions = {}): CredentialStore {
  const host = resolveHost(options);
  const file = stateFile(join(yardPaths(host).stateDir, "credentials.json"), {
    version: 1,
    schema: z.looseObject({ secrets: z.record(z.string(), z.string()) }),
    empty: () => ({ secrets: {} as Record<string, string> }),
  });
  const inFile = (key: string) => ownValue(file.read().secrets, key);

  return {
    async get(key) {
      return (
        inFile(key) ?? (await tryKeychain(host, key, (entry) => entry.getPassword()))?.result ?? undefined
      );
    },
    async set(key, secret) {
      // A secret stays in the file once it is there, so a desktop session never moves it out of
      // reach of an SSH session.
      if (inFile(key) === undefined && (await tryKeychain(host, key, (entry) => entry.setPassword(secret))))
        return;
      await file.update((state) => {
        state.secrets = { ...state.secrets, [key]: secret };
      });
    },
    async delete(key) {
      await tryKeychain(host, key, (entry) => entry.deletePassword());
      if (inFile(key) !== undefined) await file.update((state) => delete state.secrets[key]);
    },
  };
}

async function tryKeychain<T>(
  host: Host,
  key: string,
  use: (entry: import("@napi-rs/keyring").AsyncEntry) => Promise<T>,
): Promise<{ result: T } | undefined> {
  if (host.env.MCPYARD_CREDENTIAL_STORE === "file") return undefined;
  if (process.platform === "linux" && !host.env.DBUS_SESSION_BUS_ADDRESS) return undefined;
  try {
    const { AsyncEntry } = await import("@napi-rs/keyring");
    // Linux would otherwise fall back to a kernel keyring that a reboot empties.
    return { result: await use(new AsyncEntry(host.app.name, key, { linux: { store: "secret-service" } })) };
  } catch (error) {
    host.logger.debug(`The keychain is not available: ${errorMessage(error)}`);
    return undefined;
  }
}
