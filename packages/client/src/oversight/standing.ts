import { FileStamps, type Host, steadyNow } from "@mcpyard/core";
import { keepLastGood, type PolicyReading, policyError, RECHECK_MS, readPolicy } from "@mcpyard/policy";
import type { OversightOptions } from "./options.js";

/** How long a file must stay gone before its rules are lifted. Editors do that as they save. */
const GONE_MS = 1_000;

/** The policy in force in this process. It follows the files whether or not the yard watches its config. */
export class StandingPolicy {
  reading: PolicyReading;
  /** Whether the layers are complete as of some moment, though they may not be as of now. */
  wasEverRead: boolean;
  readonly #options: OversightOptions & Host;
  #stamps: FileStamps;
  #checkedAt = steadyNow();
  #goneSince: number | undefined;

  constructor(options: OversightOptions & Host) {
    const readAt = Date.now();
    this.#options = options;
    this.reading = readPolicy(options);
    this.wasEverRead = this.reading.problems.length === 0;
    this.#stamps = new FileStamps(this.reading.files, readAt);
  }

  /** Looks at the files, unless it has only just done so. Returns whether it has read them again. */
  refresh(atOnce: boolean): boolean {
    const now = steadyNow();
    if (!atOnce && now - this.#checkedAt < RECHECK_MS) return false;
    this.#checkedAt = now;
    const acceptsGone = this.#goneSince !== undefined && now - this.#goneSince > GONE_MS;
    if (!acceptsGone && !this.#stamps.haveChanged()) return false;
    const [last, readAt] = [this.reading, Date.now()];
    const { reading, keptGone } = keepLastGood(last, readPolicy(this.#options), { acceptsGone });
    this.#goneSince = keptGone ? (this.#goneSince ?? now) : undefined;
    this.#stamps = new FileStamps(reading.files, readAt);
    this.reading = reading;
    this.wasEverRead ||= reading.problems.length === 0;
    const error = policyError(reading);
    if (error && error.message !== policyError(last)?.message)
      this.#options.logger.warn(`${error.message}. ${error.hint}`);
    return true;
  }
}
