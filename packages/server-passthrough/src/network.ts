import type { Env } from "@mcpyard/core";

export interface Network {
  fetch: typeof fetch;
  close(): Promise<void>;
}

/** Node's own `fetch` ignores the proxy variables, and gives up after five minutes whatever the timeout. */
export async function openNetwork(env: Env): Promise<Network> {
  const undici = await import("undici");
  const variable = (name: string) => env[name] ?? env[name.toUpperCase()] ?? "";
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const direct = new undici.Agent(patient);
  const proxied = new undici.EnvHttpProxyAgent({
    ...patient,
    httpProxy: variable("http_proxy"),
    httpsProxy: variable("https_proxy"),
    noProxy: variable("no_proxy"),
  });
  const fetch = (url: URL, init: object) => {
    const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
    return undici.fetch(url, { ...init, dispatcher: isLoopback ? direct : proxied });
  };
  return {
    fetch: fetch as typeof globalThis.fetch,
    close: async () => void (await Promise.all([direct.destroy(), proxied.destroy()])),
  };
}
