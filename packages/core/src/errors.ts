import type { constants } from "node:os";
import type { App } from "./app.js";
import type { ErrorCode } from "./error-codes.js";
import { describeRemedy, type Remedy } from "./remedy.js";

/** An error's cause, and what to do about it. */
export interface YardErrorOptions extends ErrorOptions {
  /** What the person who reads the error should know or do, whichever face shows it. */
  hint?: string | undefined;
  remedy?: Remedy | undefined;
}

/** An expected failure. Branch on `code`; the wording of `message` may change. */
export class YardError extends Error {
  override readonly name: string = "YardError";
  readonly code: ErrorCode;
  /** The next step, the remedy included, in words that name no command. */
  readonly hint: string | undefined;
  readonly remedy: Remedy | undefined;
  readonly #advice: string | undefined;

  constructor(code: ErrorCode, message: string, options: YardErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.remedy = options.remedy;
    this.#advice = options.hint;
    this.hint = options.hint;
    this.hint = this.hintFor(undefined);
  }

  /** The hint without the remedy, for an error that wraps this one. */
  get advice(): string | undefined {
    return this.remedy ? this.#advice : this.hint;
  }

  /** The hint, with the remedy as the app's users would carry it out. */
  hintFor(app: App | undefined): string | undefined {
    return joinLines(this.advice, this.remedy && describeRemedy(this.remedy, app));
  }
}

type SystemErrorCode = keyof typeof constants.errno | `ERR_${string}`;

/** The `code` of a `YardError` or of one of Node's system errors. */
export function errorCode(error: unknown): ErrorCode | SystemErrorCode | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? (code as ErrorCode | SystemErrorCode) : undefined;
}

/** The message of anything thrown, without its hint. */
export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message of anything thrown, then its hint for the app's users on a line of its own. */
export function explainError(error: unknown, app?: App): string {
  return joinLines(errorMessage(error), error instanceof YardError ? error.hintFor(app) : undefined) ?? "";
}

/** The texts that are given, a line each. */
export function joinLines(...texts: (string | undefined)[]): string | undefined {
  return texts.filter(Boolean).join("\n") || undefined;
}
