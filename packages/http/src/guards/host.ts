import { type App, printable, spellOption, YardError } from "@mcpyard/core";
import { validateHostHeader } from "@modelcontextprotocol/server";
import { forbidden, type Guard } from "./guard.js";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/** Which values of `Host` are let in. */
export interface HostGuardOptions {
  /** Names to accept besides the loopback ones, on any port. */
  allowedHosts?: readonly string[];
  /** The address that is listened on, as in a URL. */
  address?: string;
  /** The product whose operator a refusal advises. */
  app?: App;
}

/** Refuses a `Host` that is not ours, which is how a page reaches a local port by DNS rebinding. */
export function hostGuard(options: HostGuardOptions = {}): Guard {
  const names = ownHosts(options).map((url) => url.hostname);
  let lastAccepted: string | undefined;
  return (request) => {
    const host = request.headers.get("host") ?? new URL(request.url).host;
    if (host === lastAccepted) return undefined;
    if (NOT_IN_A_HOST.test(host) || !validateHostHeader(host, names).ok) {
      return forbidden(
        `This Host is not allowed. The server's operator can add it with ${spellOption(options.app, "allowedHosts")}`,
      );
    }
    lastAccepted = host;
    return undefined;
  };
}

const NOT_IN_A_HOST = /[\s/\\@?#*,]/;

/** Every name that the server goes by. */
export function ownHosts({ address, allowedHosts = [] }: HostGuardOptions): URL[] {
  const listened = address && address !== "0.0.0.0" && address !== "[::]" ? [address] : [];
  return [...LOOPBACK_NAMES, ...listened, ...allowedHosts].map(parseHost);
}

/** Reads `name` or `name:port`. */
function parseHost(host: string): URL {
  const address = `http://${/^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(host) ? `[${host}]` : host}`;
  if (!NOT_IN_A_HOST.test(host) && URL.canParse(address)) return new URL(address);
  throw new YardError("OPTION_INVALID", `"${printable(host)}" is not a host name`, {
    hint: "Give one name with no scheme, path or wildcard, such as mcp.example.com",
  });
}
