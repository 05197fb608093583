import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, errorMessage } from "@mcpyard/core";
import type { Context } from "./context.js";
import type { Challenge } from "./protocol/challenge.js";
import { annotateGrant, readGrant } from "./store/accounts.js";
import { includesOwner } from "./store/owner.js";
import { type ActiveSignIn, canRenew, hasPassed, isActive, loadSignIn } from "./store/sign-ins.js";

/** How long memory is trusted before we look for a sign-in or sign-out by another process. */
const RECHECK_MS = 5_000;
/** How long a request whose token is still good waits for an early refresh. */
const PATIENCE_MS = 2_000;
/** The rest after an early refresh that failed, or a refresh whose token was turned away as well. */
const REST_MS = 10_000;

type Held = ActiveSignIn | undefined;

/** One process's view of a sign-in. Requests share its reads and refreshes. */
export class Session {
  readonly #context: Context;
  #held: Held;
  #checkedAt = Number.NEGATIVE_INFINITY;
  #restUntil = 0;
  /** Whether the rest follows a failure of the provider's, which a refused token is reason to try again. */
  #restsAfterOutage = false;
  #loading: Promise<Held> | undefined;
  #renewing: Promise<Held> | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  /** The id of the sign-in that was last read. */
  get heldId(): string | undefined {
    return this.#held?.id;
  }

  /** The sign-in for the next request. It is a promise only when there is work to do first. */
  current(): Held | Promise<Held> {
    const isRecent = Math.abs(Date.now() - this.#checkedAt) < RECHECK_MS;
    return isRecent && !this.#isDue() ? this.#held : this.#prepare(isRecent);
  }

  /** Looks for a sign-in or sign-out that happened elsewhere. */
  reload(): Promise<Held> {
    this.#loading ??= this.#load().finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  /** Something to try in place of what the server turned away, if there is anything. */
  async replace(refused: Held, challenge: Challenge): Promise<Held> {
    const held = await this.reload();
    if (held && held.tokens.access !== refused?.tokens.access) return held;
    const isPossible = held
      ? canRenew(this.#context, held)
      : this.#context.options.grant === "client_credentials";
    return isPossible && (this.#restsAfterOutage || !this.#isResting()) ? this.#renew(challenge) : undefined;
  }

  /** Stops a server that accepts no token from causing a refresh for every request. */
  rest({ afterOutage = false } = {}): void {
    this.#restsAfterOutage = afterOutage;
    this.#restUntil = Date.now() + REST_MS;
  }

  /** Makes the next request read the store. */
  reset(): void {
    this.#checkedAt = Number.NEGATIVE_INFINITY;
  }

  #isResting(): boolean {
    return !hasPassed(this.#restUntil) && !hasPassed(this.#held?.tokens.expiresAt);
  }

  #isDue(): boolean {
    const held = this.#held;
    return !!held && hasPassed(held.tokens.refreshAt) && canRenew(this.#context, held) && !this.#isResting();
  }

  async #prepare(isRecent: boolean): Promise<Held> {
    const debug = (error: unknown) => this.#context.host.logger.debug(errorMessage(error));
    // A damaged store must not stop a server that needs no sign-in. A 401 reads it again, and reports it.
    if (!isRecent) await this.reload().catch(debug);
    if (!this.#isDue()) return this.#held;
    if (hasPassed(this.#held?.tokens.expiresAt)) return this.#renew();
    const early = this.#renew().catch((error) => {
      debug(error);
      this.rest({ afterOutage: errorCode(error) !== "AUTH_REQUIRED" });
    });
    await Promise.race([early, sleep(PATIENCE_MS, undefined, { ref: false })]);
    return this.#held;
  }

  async #load(): Promise<Held> {
    const context = this.#context;
    try {
      const grant = await readGrant(context);
      const { owner } = context.options;
      if (!grant.id) this.#hold(undefined);
      else if (grant.id !== this.#held?.id) {
        const stored = await loadSignIn(context, grant);
        if (owner && !includesOwner(grant.owners ?? [], owner)) await annotateGrant(context);
        this.#hold(isActive(stored) ? stored : undefined);
      }
      return this.#held;
    } finally {
      this.#checkedAt = Date.now();
    }
  }

  #hold(signIn: Held): Held {
    if (signIn?.id !== this.#held?.id) this.#restUntil = 0;
    this.#held = signIn;
    return signIn;
  }

  #renew(challenge?: Challenge): Promise<Held> {
    const stale = this.#held;
    this.#renewing ??= import("./flows/renew.js")
      .then(async ({ renew }) => this.#hold(await renew(this.#context, stale, challenge)))
      .finally(() => {
        this.#renewing = undefined;
      });
    return this.#renewing;
  }
}
