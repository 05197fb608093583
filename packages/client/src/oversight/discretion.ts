// What a guest learns of a failure. A server's stderr can hold another caller's data or a secret that we do not
// know of, and paths, addresses and variables are its owner's business.
import { type ErrorCode, YardError } from "@mcpyard/core";
import { ServerError } from "../errors.js";

/** These are about the guest's own request, and quote nothing else. */
const TOLD_WHOLE = new Set<ErrorCode>([
  "ARGUMENT_INVALID",
  "CANCELLED",
  "CANNOT_ELICIT",
  "CURSOR_INVALID",
  "INPUT_UNSUPPORTED",
  "LIMIT_EXCEEDED",
  "NO_ANSWER",
  "PERMISSION_DENIED",
  "PROMPT_UNKNOWN",
  "RESOURCE_AMBIGUOUS",
  "RESOURCE_UNKNOWN",
  "TOOL_DENIED",
  "TOOL_HELD",
  "TOOL_UNAVAILABLE",
  "TOOL_UNKNOWN",
]);

const MAY_HAVE_RUN = "If the call was sent, it may have run.";

/** Their messages say only what a direct client would know. Each has the hint that a guest gets in place of its own. */
const TOLD_BRIEFLY: Partial<Record<ErrorCode, string | undefined>> = {
  AUTH_REQUIRED: undefined,
  CONNECTION_LOST: MAY_HAVE_RUN,
  HTTP_ERROR: undefined,
  INVALID_ANSWER: undefined,
  SERVER_DISABLED: undefined,
  SERVER_DOWN: "It stays down until its owner reconnects it.",
  SERVER_ERROR: undefined,
  SERVER_EXITED: MAY_HAVE_RUN,
  SERVER_LEFT_OUT: undefined,
  SERVER_PENDING: undefined,
  SERVER_RESTARTED: "What it held of earlier calls is lost. Call again.",
  SERVER_STOPPED: MAY_HAVE_RUN,
  SERVER_UNKNOWN: undefined,
  SESSION_EXPIRED: undefined,
  START_TIMEOUT: undefined,
  TIMEOUT: MAY_HAVE_RUN,
};

/** Of any code that is not listed above, a guest learns only the code. */
export function errorForGuest(error: YardError): YardError {
  const { code, message, remedy } = error;
  if (TOLD_WHOLE.has(code) || error instanceof ServerError) return error;
  if (code in TOLD_BRIEFLY) return new YardError(code, message, { hint: TOLD_BRIEFLY[code], remedy });
  return new YardError(code, `The server cannot be used (${code})`, {
    hint: "Its owner can see why in the log.",
  });
}

/** Node's system errors name a path or an address. Any other is in the words of a host's own step, and stays. */
export function withoutSystemDetail(error: unknown): unknown {
  const { syscall, code } = (error ?? {}) as NodeJS.ErrnoException;
  return syscall ? new Error(`The request failed on the gateway's machine (${code})`) : error;
}
