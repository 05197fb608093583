import type { RemoteDefinition, ResolvedServer } from "@mcpyard/config";
import type { ApprovedServer } from "@mcpyard/trust";

/** Covers one burst of discovery requests. A helper's headers may not outlive the wait for a person. */
const REUSE_MS = 5_000;

/** The entry's headers with its helper's over them, for sign-in requests. The helper runs only when asked. */
export function signInHeaders(server: ApprovedServer, resolved: ResolvedServer) {
  const { url, headers, headersHelper } = resolved.definition as RemoteDefinition;
  let last: { headers: Headers; at: number } | undefined;
  return async (signal?: AbortSignal | null): Promise<Headers> => {
    if (last && performance.now() - last.at < REUSE_MS) return last.headers;
    const all = new Headers(headers);
    if (headersHelper) {
      const { runHeadersHelper } = await import("../http/helper.js");
      const target = { server, resolved, signal: signal ?? new AbortController().signal };
      for (const [name, value] of await runHeadersHelper(headersHelper, url, target)) all.set(name, value);
    }
    last = { headers: all, at: performance.now() };
    return all;
  };
}
