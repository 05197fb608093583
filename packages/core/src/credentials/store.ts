import { join } from "node:path";
import * as z from "zod/mini";
import { errorMessage } from "../errors.js";
import { type HostOptions, resolveHost, yardPaths } from "../host.js";
import { ownValue } from "../json.js";
import { stateFile } from "../state-file.js";
import { openKeychain } from "./keychain.js";

/** Secrets by key. Start keys with what they are for, as in `oauth:…`. */
export interface CredentialStore {
  get(key: string): Promise<string | undefined>;
  set(key: string, secret: string): Promise<void>;
  delete(key: string): Promise<void>;
}

/** Whose store to open. */
export interface CredentialOptions extends HostOptions {
  /**
   * Whether the home's own files hold this key whole, so that no other home asks for it. Any other key gets
   * the `homeTag` in the keychain.
   */
  isListed?(key: string): boolean;
}

/**
 * The OS keychain where a durable one answers, else `credentials.json` (0600) in the state folder.
 * `MCPYARD_CREDENTIAL_STORE=file` skips the keychain.
 */
export function openCredentialStore(options: CredentialOptions = {}): CredentialStore {
  const host = resolveHost(options);
  const file = stateFile(join(yardPaths(host).stateDir, "credentials.json"), {
    version: 1,
    schema: z.looseObject({ secrets: z.record(z.string(), z.string()) }),
    empty: () => ({ secrets: {} as Record<string, string> }),
  });
  const inFile = (key: string) => ownValue(file.read().secrets, key);
  const keychain = openKeychain(host, options.isListed);
  const unavailable = (error: unknown) =>
    void host.logger.debug(`The keychain is not available: ${errorMessage(error)}`);

  return {
    get: async (key) => inFile(key) ?? (await keychain?.get(key).catch(unavailable)),
    async set(key, secret) {
      // A secret stays in the file once it is there, so a desktop session never moves it out of
      // reach of an SSH session.
      if (keychain && inFile(key) === undefined) {
        try {
          return await keychain.set(key, secret);
        } catch (error) {
          const reason = errorMessage(error).split("\n")[0];
          host.logger.warn(`The keychain did not take a secret (${reason}), so it is kept in ${file.path}`);
        }
      }
      await file.update((state) => {
        state.secrets = { ...state.secrets, [key]: secret };
      });
    },
    async delete(key) {
      await keychain?.delete(key).catch(unavailable);
      if (inFile(key) !== undefined) await file.update((state) => delete state.secrets[key]);
    },
  };
}
