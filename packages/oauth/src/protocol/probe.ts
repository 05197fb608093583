import type { Context } from "../context.js";
import { type Challenge, readChallenge } from "./challenge.js";
import { send } from "./http.js";

/** Harmless in every protocol revision, and it opens no session. The second is for the SSE transport. */
const PROBES: RequestInit[] = [
  {
    method: "POST",
    headers: { accept: "application/json, text/event-stream", "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/list" }),
  },
  { headers: { accept: "text/event-stream" } },
];

/** Knocks at the server. Resolves to its challenge, or to `undefined` if it lets us in. */
export async function probe(context: Context, signal?: AbortSignal): Promise<Challenge | undefined> {
  for (const init of PROBES) {
    const knock = (url: URL) =>
      send(context, url, { ...init, signal }, async (answer) => {
        await answer.body?.cancel();
        return answer;
      });
    let response = await knock(context.url);
    // Many servers redirect to add or drop a final slash.
    const location = response.headers.get("location");
    const moved = location && URL.parse(location, context.url.href);
    if (moved && moved.origin === context.url.origin) response = await knock(moved);
    const challenge = readChallenge(response);
    if (challenge) return challenge;
    if (response.ok) break;
  }
  return undefined;
}
