export interface YardErrorOptions extends ErrorOptions {
  /** The next step for the person who reads the error. */
  hint?: string;
}

/** An expected failure. Branch on `code`; the wording of `message` may change. */
export class YardError extends Error {
  override readonly name: string = "YardError";
  readonly code: string;
  readonly hint: string | undefined;

  constructor(code: string, message: string, options: YardErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.hint = options.hint;
  }
}

/** The `code` of a `YardError` or of one of Node's system errors. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

/** The message of anything thrown, without its hint. */
export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message of anything thrown, then its hint on a line of its own. */
export function explainError(error: unknown): string {
  return error instanceof YardError && error.hint ? `${error.message}\n${error.hint}` : errorMessage(error);
}
