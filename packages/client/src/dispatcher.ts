// Apart from proxy.ts, so that our public types do not need undici's.
import { type Host, proxyFor, sha256 } from "@mcpyard/core";
import type { Dispatcher } from "undici";
import type { Certificates } from "./tls.js";

/** One pool of sockets for each proxy and set of certificates. Idle sockets close by themselves. */
const agents = new Map<string, Promise<Dispatcher>>();

/** The pool of sockets by which a URL is reached. */
export async function dispatcherFor(
  url: URL,
  { env }: Pick<Host, "env">,
  certificates?: Certificates,
): Promise<Dispatcher> {
  const proxy = proxyFor(url, env);
  const key = `${proxy?.href} ${certificates && sha256(JSON.stringify(certificates))}`;
  const agent = agents.get(key) ?? createAgent(proxy, certificates);
  agents.set(key, agent);
  return agent;
}

async function createAgent(
  proxy: URL | undefined,
  certificates: Certificates | undefined,
): Promise<Dispatcher> {
  // Node's own `fetch` gives up after five quiet minutes, which is less than a call may take.
  const options = { connect: certificates, headersTimeout: 0, bodyTimeout: 0 };
  if (!proxy) return new (await import("undici/lib/dispatcher/agent.js")).default(options);
  const { default: ProxyAgent } = await import("undici/lib/dispatcher/proxy-agent.js");
  // The package's entry would add this method, with which an agent opens a tunnel for https.
  const { default: Dispatcher } = await import("undici/lib/dispatcher/dispatcher.js");
  Dispatcher.prototype.connect ??= (await import("undici/lib/api/api-connect.js")).default;
  // It would send these to a SOCKS proxy with their escapes.
  const user = { username: decodeURIComponent(proxy.username), password: decodeURIComponent(proxy.password) };
  return new ProxyAgent({
    ...options,
    ...user,
    uri: proxy.href,
    requestTls: certificates,
    proxyTunnel: false,
  });
}
