import type { Env } from "./env.js";
import { YardError } from "./errors.js";
import { isLoopback } from "./loopback.js";

/** In the order in which they count. */
const VARIABLES = {
  http: ["http_proxy", "all_proxy"],
  https: ["https_proxy", "all_proxy", "http_proxy"],
};

/**
 * The proxy by which a web address is reached, going by the usual variables in either letter case. Its protocol is
 * `http:`, `https:` or `socks5:`. This machine is always reached directly. Throws `PROXY_INVALID`.
 */
export function proxyFor({ protocol, hostname, port }: URL, env: Env): URL | undefined {
  const read = (name: string) => (env[name] || env[name.toUpperCase()] || "").trim();
  const isSecure = protocol === "https:";
  const name = VARIABLES[isSecure ? "https" : "http"].find(read);
  // A proxy would take a name under .localhost for one of its own.
  if (!name || isLoopback(hostname) || hostname.endsWith(".localhost")) return undefined;
  if (isExempt(hostname, port || (isSecure ? "443" : "80"), read("no_proxy"))) return undefined;
  const given = read(name);
  // The proxy is always the one to look up a name, which is what `socks5h` asks for.
  const address = given.includes("://") ? given.replace(/^socks(5h)?:/i, "socks5:") : `http://${given}`;
  if (/^(https?|socks5):/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new YardError("PROXY_INVALID", `${name.toUpperCase()} is not the address of a proxy`, {
    hint: "Write it as http://HOST:PORT or socks5://HOST:PORT, or unset it.",
  });
}

function isExempt(hostname: string, port: string, list: string): boolean {
  const host = hostname.replace(/\.$/, "");
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ""))
    .some((entry) => {
      const name = entry.endsWith(`:${port}`) ? entry.slice(0, -port.length - 1) : entry;
      return name === "*" || name === host || `[${entry}]` === host || host.endsWith(`.${name}`);
    });
}
