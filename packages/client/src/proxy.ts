import type { ResolvedServer } from "@mcpyard/config";
import {
  type Env,
  type Host,
  type HostOptions,
  isLoopback,
  resolveHost,
  sha256,
  YardError,
} from "@mcpyard/core";
import type { Dispatcher } from "undici";
import type { Fetch } from "./options.js";
import { type Certificates, certificatesOf } from "./tls.js";

const DIRECT = { httpProxy: "", httpsProxy: "", noProxy: "" };

/** One pool of sockets for each set of proxy settings and certificates. Idle sockets close by themselves. */
const agents = new Map<string, Promise<Dispatcher>>();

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

/** The pool of sockets by which a URL is reached. */
export async function dispatcherFor(
  { hostname }: URL,
  { env }: Pick<Host, "env">,
  certificates?: Certificates,
): Promise<Dispatcher> {
  // A proxy would take a name under .localhost for one of its own.
  const route = isLoopback(hostname) || hostname.endsWith(".localhost") ? DIRECT : proxySettings(env);
  const key = JSON.stringify(route) + (certificates ? sha256(JSON.stringify(certificates)) : "");
  const agent = agents.get(key) ?? createAgent(route, certificates);
  agents.set(key, agent);
  return agent;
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

async function createAgent(
  route: typeof DIRECT,
  certificates: Certificates | undefined,
): Promise<Dispatcher> {
  // Node's own `fetch` gives up after five quiet minutes, which is less than a call may take.
  const options = { connect: certificates, headersTimeout: 0, bodyTimeout: 0 };
  if (!route.httpProxy && !route.httpsProxy)
    return new (await import("undici/lib/dispatcher/agent.js")).default(options);
  const { default: Agent } = await import("undici/lib/dispatcher/env-http-proxy-agent.js");
  // The package's entry would add this method, with which an agent opens a tunnel for https.
  const { default: Dispatcher } = await import("undici/lib/dispatcher/dispatcher.js");
  Dispatcher.prototype.connect ??= (await import("undici/lib/api/api-connect.js")).default;
  return new Agent({ ...options, ...route, requestTls: certificates, proxyTunnel: false });
}

function proxySettings(env: Env): typeof DIRECT {
  const read = (name: string) => (env[name] || env[name.toUpperCase()] || "").trim();
  function proxy(name: string): string {
    const value = read(name);
    const url = value === "" || value.includes("://") ? value : `http://${value}`;
    if (url === "" || (/^(https?|socks5?):/i.test(url) && URL.canParse(url))) return url;
    throw new YardError("PROXY_INVALID", `${name.toUpperCase()} is not the address of a proxy`, {
      hint: "Write it as http://HOST:PORT, or unset it.",
    });
  }
  return {
    httpProxy: proxy("http_proxy") || proxy("all_proxy"),
    httpsProxy: proxy("https_proxy") || proxy("all_proxy"),
    noProxy: read("no_proxy"),
  };
}
