import type { Fetch } from "../options.js";
import { readUpTo, withBody } from "./body.js";

const ERROR_BYTES = 16 * 1024;
const FORGOTTEN = new RegExp(
  [
    String.raw`\b(no valid|invalid|unknown|expired|no such|stale|no active)\W+(\w+\W+){0,2}session(\b|_?id)`,
    String.raw`\bsession(\b|_?id)[^\n]{0,60}\b(not found|expired|invalid|unknown|terminated|does not exist)`,
    String.raw`\b(server|session) (is )?not initiali[sz]ed|no transport found`,
  ].join("|"),
  "i",
);

export const saysSessionIsGone = (text: string): boolean => FORGOTTEN.test(text);

/** The protocol says 404 for a session that the server has forgotten. Many say 400, 401 or 410, and why. */
export function forgottenAs404(fetch: Fetch): Fetch {
  return async (input, init) => {
    const response = await fetch(input, init);
    const { status } = response;
    if (![400, 401, 410].includes(status) || !new Headers(init?.headers).has("mcp-session-id"))
      return response;
    // A challenge is about the token, whatever its words.
    if (response.headers.has("www-authenticate")) return response;
    const { text } = await readUpTo(response, ERROR_BYTES);
    return status === 410 || saysSessionIsGone(text)
      ? new Response(null, { status: 404 })
      : withBody(response, text);
  };
}
