import { isIP } from "node:net";
import { domainToASCII } from "node:url";
import { isLoopback } from "@mcpyard/core";

/** One item of `net`: a host, `*.domain` or `*`, and perhaps a port. */
export interface HostAllowance {
  readonly host: string;
  readonly port: number | undefined;
}

/** Node takes milliseconds to compile its test, which a name need not pay at each start. */
const isSix = (text: string) => /:.*:/.test(text) && isIP(text) === 6;

/** A name or an address in its one spelling, or `undefined` if it is neither. Every name for this machine is `localhost`. */
export function normalHost(given: string): string | undefined {
  // Converting a name would stop at one of these, and pass over the rest.
  if (/[/?#\\]/.test(given)) return undefined;
  const bare = given.replace(/^\[(.*)\]$/, "$1").replace(/\.$/, "");
  const host =
    isSix(bare) && !bare.includes("%")
      ? new URL(`http://[${bare}]`).hostname.slice(1, -1)
      : domainToASCII(bare);
  if (host === "127.0.0.1" || host === "::1") return "localhost";
  return isSix(host) || /^(?=.{1,253}$)[\w-]+(\.[\w-]+)*$/.test(host) ? host : undefined;
}

/** Reads `api.example.com`, `*.example.com`, `db:5432`, `[::1]:80` or a URL. `undefined` if it is none of them. */
export function parseHostAllowance(text: string): HostAllowance | undefined {
  const authority = text.trim().replace(/^[a-z][\w+.-]*:\/\/(?:[^/@]*@)?([^/?#]*).*$/i, "$1");
  const [, name = authority, digits] = isSix(authority) ? [] : (/^(.*):(\d{1,5})$/.exec(authority) ?? []);
  const port = digits === undefined ? undefined : Number(digits);
  const below = name.startsWith("*.") ? normalHost(name.slice(2)) : undefined;
  const host = name === "*" ? name : below ? `*.${below}` : normalHost(name);
  return host && port !== 0 && (port ?? 0) <= 65_535 ? { host, port } : undefined;
}

export function formatHostAllowance({ host, port }: HostAllowance): string {
  return port === undefined ? host : `${isSix(host) ? `[${host}]` : host}:${port}`;
}

/** Whether an allowance holds all that `other` asks for. A pattern never covers this machine. */
export function coversHost({ host, port }: HostAllowance, other: HostAllowance): boolean {
  if (port !== undefined && port !== other.port) return false;
  return (
    host === other.host ||
    (host.startsWith("*") && other.host.endsWith(host.slice(1)) && !isLocal(other.host))
  );
}

/** This machine, or the link-local addresses where a cloud machine keeps its credentials. */
export function isLocal(host: string): boolean {
  return (
    isLoopback(host) ||
    /^(127\.|0\.|169\.254\.)[\d.]+$|^(::|fe[89ab].:|fd00:ec2:)|(^|\.)localhost$/i.test(host)
  );
}
