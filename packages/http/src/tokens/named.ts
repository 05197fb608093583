import { errorMessage, FileStamps, type HostOptions, type Logger } from "@mcpyard/core";
import type { Identity } from "../identity.js";
import { refusal, toResponse } from "../reply.js";
import { digestOf, RECHECK_MS, tokenFile } from "./store.js";

/** With no request to prompt a look, a removed token's streams end within this time. */
const WATCH_MS = 100;

interface Held {
  identity: Identity;
  revoking: AbortController;
}

/** The named tokens as a running server knows them. */
export class NamedTokens {
  readonly #file: ReturnType<typeof tokenFile>;
  readonly #logger: Logger;
  readonly #timer: NodeJS.Timeout;
  #byDigest = new Map<string, Held>();
  #stamps: FileStamps | undefined;
  #checkedAt = performance.now();
  #fault: string | undefined;

  /** Throws if the file is damaged. */
  constructor(host: HostOptions, logger: Logger) {
    this.#file = tokenFile(host);
    this.#logger = logger;
    this.#read();
    // A service often has another home than the person who made the tokens.
    if (this.#byDigest.size === 0) logger.warn(`There are no named tokens in ${this.#file.path} yet`);
    this.#timer = setInterval(() => this.#refresh(), WATCH_MS).unref();
  }

  get isReadable(): boolean {
    this.#refresh();
    return this.#fault === undefined;
  }

  check(token: string): Identity | Response | undefined {
    // What cannot be read may have removed this very token.
    if (!this.isReadable) return toResponse(refusal(503, "The server cannot read its tokens"));
    return this.#byDigest.get(digestOf(token))?.identity;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #refresh(): void {
    const now = performance.now();
    if (now - this.#checkedAt < RECHECK_MS) return;
    this.#checkedAt = now;
    if (this.#fault === undefined && !this.#stamps?.haveChanged()) return;
    try {
      this.#read();
      this.#fault = undefined;
    } catch (error) {
      if (this.#fault !== errorMessage(error))
        this.#logger.warn(`${errorMessage(error)}. No named token is accepted meanwhile.`);
      this.#fault = errorMessage(error);
    }
  }

  #read(): void {
    const [readAt, before] = [Date.now(), this.#byDigest];
    const { tokens } = this.#file.read();
    this.#stamps = new FileStamps([this.#file.path], readAt);
    this.#byDigest = new Map(
      tokens.map(({ name, sha256 }) => {
        const known = before.get(sha256);
        return [sha256, known?.identity.name === name ? known : hold(name)];
      }),
    );
    for (const [digest, held] of before) if (this.#byDigest.get(digest) !== held) held.revoking.abort();
  }
}

function hold(name: string): Held {
  const revoking = new AbortController();
  return { revoking, identity: Object.freeze({ name, kind: "token", revoked: revoking.signal }) };
}
