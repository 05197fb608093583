import { sha256 } from "../hash.js";
import { type Host, isOwnHome } from "../host.js";

/** Windows holds 1,280 UTF-16 units in one record. */
const PART_LENGTH = 1_200;
/** What a record holds in place of a secret that was split: the parts' batch, and their number. */
const SPLIT = /^\u{1f9e9}parts:([\w-]+):(\d{1,4})$/u;

/** Spelled so that no bundler follows it: a native binding cannot be bundled. */
const BINDING = ["@napi-rs", "keyring"].join("/");

/** What keeps a home's keys apart, since every home that a system user works in has the one keychain. */
export function homeTag(host: Host): string {
  return isOwnHome(host) ? "" : `home:${sha256(host.home).slice(0, 16)}:`;
}

/**
 * The OS keychain, if there is one to try. Its methods reject if it does not answer. A secret that is too
 * long for one record is kept in several.
 */
export function openKeychain(host: Host, isListed?: (key: string) => boolean) {
  if (host.env.MCPYARD_CREDENTIAL_STORE === "file") return undefined;
  if (process.platform === "linux" && !host.env.DBUS_SESSION_BUS_ADDRESS) return undefined;

  let binding: Promise<typeof import("@napi-rs/keyring")> | undefined;
  async function record(key: string) {
    binding ??= import(/* webpackIgnore: true */ /* @vite-ignore */ BINDING);
    const { AsyncEntry } = await binding;
    const prefix = isListed?.(key) ? "" : homeTag(host);
    // Linux would otherwise fall back to a kernel keyring that a reboot empties.
    return new AsyncEntry(host.app.name, prefix + key, { linux: { store: "secret-service" } });
  }
  const read = async (key: string) => (await (await record(key)).getPassword()) ?? undefined;
  const write = async (key: string, text: string) => (await record(key)).setPassword(text);
  const erase = async (key: string) => (await record(key)).deletePassword();
  const eraseParts = (key: string, head: string | undefined) =>
    Promise.allSettled(partKeys(key, head).map(erase));

  /** The parts are new records and the head is written last, so a reader never gets a mixture. */
  async function writeSplit(key: string, secret: string): Promise<void> {
    // Base64, so that no cut falls inside a character.
    const text = Buffer.from(secret).toString("base64");
    const head = `\u{1f9e9}parts:${crypto.randomUUID()}:${Math.ceil(text.length / PART_LENGTH)}`;
    try {
      for (const [index, part] of partKeys(key, head).entries())
        await write(part, text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH));
      await write(key, head);
    } catch (error) {
      await eraseParts(key, head);
      throw error;
    }
  }

  async function get(key: string): Promise<string | undefined> {
    const head = await read(key);
    if (!SPLIT.test(head ?? "")) return head;
    const parts = await Promise.all(partKeys(key, head).map(read));
    if (!parts.includes(undefined)) return Buffer.from(parts.join(""), "base64").toString();
    // Another process may have replaced it meanwhile.
    return (await read(key)) === head ? undefined : get(key);
  }

  return {
    get,
    async set(key: string, secret: string) {
      const earlier = await read(key);
      await write(key, secret).catch((error) => {
        if (secret.length <= PART_LENGTH) throw error;
        return writeSplit(key, secret);
      });
      await eraseParts(key, earlier);
    },
    async delete(key: string) {
      await eraseParts(key, await read(key));
      await erase(key);
    },
  };
}

function partKeys(key: string, head = ""): string[] {
  const [, batch, count = 0] = SPLIT.exec(head) ?? [];
  return Array.from({ length: Number(count) }, (_, index) => `${key}:part:${batch}:${index}`);
}
