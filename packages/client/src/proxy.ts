import type { ResolvedServer } from "@mcpyard/config";
import { type Host, type HostOptions, resolveHost } from "@mcpyard/core";
import { dispatcherFor } from "./dispatcher.js";
import type { Fetch } from "./options.js";
import { type Certificates, certificatesOf } from "./tls.js";

/**
 * A `fetch` that follows `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy` from the host's
 * environment, in either letter case. Loopback addresses always go direct.
 */
export function proxyAwareFetch(host: Pick<Host, "env">, certificates?: Certificates): Fetch {
  return async (input, init) => {
    const agent = await dispatcherFor(
      new URL(input instanceof Request ? input.url : input),
      host,
      certificates,
    );
    // A caller that must see a response as it was sent wraps the dispatcher.
    const { intercept } = (init ?? {}) as { intercept?(dispatcher: unknown): unknown };
    return fetch(input, { ...init, dispatcher: intercept?.(agent) ?? agent } as RequestInit);
  };
}

/** The `fetch` for a server's sign-in: the host's own, or one with the entry's certificates. */
export function fetchFor(
  resolved: ResolvedServer,
  options: HostOptions & { fetch?: Fetch | undefined },
): Fetch {
  if (options.fetch) return options.fetch;
  const host = resolveHost(options);
  let fetch: Fetch | undefined;
  return async (input, init) => {
    fetch ??= proxyAwareFetch(host, certificatesOf(resolved, host));
    return fetch(input, init);
  };
}
