// Named tokens as they are stored. This loads nothing of the server.
import { hash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  didYouMean,
  type HostOptions,
  printable,
  resolveHost,
  stateFile,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import * as z from "zod/mini";

const MAX_TOKENS = 10_000;
/** A server looks at the file before a request, but no more often than this. */
export const RECHECK_MS = 10;
/** Tells a named token from an issuer's, and lets a scanner know a leaked one. */
export const TOKEN_PREFIX = "yard_";

const schema = z.looseObject({
  tokens: z.array(z.looseObject({ name: z.string(), sha256: z.string(), created: z.string() })),
});

export function tokenFile(options: HostOptions) {
  const path = join(yardPaths(resolveHost(options)).stateDir, "tokens.json");
  return stateFile<z.infer<typeof schema>>(path, { version: 1, schema, empty: () => ({ tokens: [] }) });
}

/** A token has 256 random bits, so a fast hash is as safe as a slow one. */
export function digestOf(token: string): string {
  return hash("sha256", token);
}

/** All that is kept of a token, besides its hash. */
export interface NamedToken {
  readonly name: string;
  /** In ISO 8601. */
  readonly created: string;
}

/** Makes a token for a caller, and resolves to it once running servers accept it. It cannot be read again. */
export async function addToken(name: string, options: HostOptions = {}): Promise<string> {
  if (!/^[A-Za-z\d][\w.@+-]{0,63}$/.test(name)) {
    throw new YardError("OPTION_INVALID", `"${printable(name.slice(0, 100))}" cannot name a token`, {
      hint: "Use up to 64 letters, digits and _ . @ + -, beginning with a letter or a digit.",
    });
  }
  const token = TOKEN_PREFIX + randomBytes(32).toString("base64url");
  await tokenFile(options).update(({ tokens }) => {
    const taken = tokens.find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (taken) {
      throw new YardError("TOKEN_EXISTS", `There is a token named "${printable(taken.name)}" already`, {
        hint: "To replace it, remove it first.",
      });
    }
    if (tokens.length >= MAX_TOKENS)
      throw new YardError("LIMIT_EXCEEDED", `The limit of ${MAX_TOKENS} named tokens is reached`);
    tokens.push({ name, sha256: digestOf(token), created: new Date().toISOString() });
  });
  await sleep(RECHECK_MS + 2);
  return token;
}

/** The named tokens, oldest first. */
export function listTokens(options: HostOptions = {}): NamedToken[] {
  return tokenFile(options)
    .read()
    .tokens.map(({ name, created }) => ({ name, created }));
}

/** Resolves once running servers refuse the token. Throws `TOKEN_UNKNOWN`. */
export async function removeToken(name: string, options: HostOptions = {}): Promise<void> {
  await tokenFile(options).update((state) => {
    const names = state.tokens.map((token) => token.name);
    if (!names.includes(name)) {
      const shown = name.slice(0, 100);
      throw new YardError("TOKEN_UNKNOWN", `There is no token named "${printable(shown)}"`, {
        hint: didYouMean(shown, names),
      });
    }
    state.tokens = state.tokens.filter((token) => token.name !== name);
  });
  await sleep(RECHECK_MS + 2);
}
