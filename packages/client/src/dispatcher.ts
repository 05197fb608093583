// Apart from proxy.ts, so that our public types do not need undici's.
import { type Env, type Host, isLoopback, sha256, YardError } from "@mcpyard/core";
import type { Dispatcher } from "undici";
import type { Certificates } from "./tls.js";

const DIRECT = { httpProxy: "", httpsProxy: "", noProxy: "" };

/** One pool of sockets for each set of proxy settings and certificates. Idle sockets close by themselves. */
const agents = new Map<string, Promise<Dispatcher>>();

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
