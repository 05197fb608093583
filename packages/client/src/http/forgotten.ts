import { bodyOf, ERROR_BYTES, readUpTo, type Send } from "./exchange.js";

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
export function forgottenAs404(send: Send): Send {
  return async (request) => {
    const response = await send(request);
    const { status, headers, body } = response;
    if (![400, 401, 410].includes(status) || !request.headers["mcp-session-id"]) return response;
    // A challenge is about the token, whatever its words.
    if (headers.get("www-authenticate") !== null) return response;
    const { text } = await readUpTo(body, ERROR_BYTES);
    return { status: status === 410 || saysSessionIsGone(text) ? 404 : status, headers, body: bodyOf(text) };
  };
}
