import { lookup } from "node:dns";
import { once } from "node:events";
import { connect, type LookupFunction, type Socket } from "node:net";
import { type Env, proxyFor } from "@mcpyard/core";
import { formatHostAllowance, isLocal } from "./hosts.js";

const SOCKS_PORT = 1080;
const SCHEME_BY_PORT: Partial<Record<number, Scheme>> = { 80: "http", 443: "https" };

export type Scheme = "http" | "https";

export interface Target {
  readonly host: string;
  readonly port: number;
}

/** Anyone can point a name at this machine, and a pattern did not mean to allow that. */
const lookUpElsewhere: LookupFunction = (host, options, found) =>
  lookup(host, { ...options, all: true }, (error, addresses) => {
    const others = error ? [] : addresses.filter(({ address }) => !isLocal(address));
    if (others.length === 0) found(error ?? new Error(`${host} is an address of this machine`), []);
    else found(null, others);
  });

/**
 * Connects from outside the sandbox, through the user's own proxy if web traffic needs one. `scheme` is known where
 * the program asked for a proxy, and so would have used the user's on any port.
 */
export async function dial(
  target: Target,
  { env, isNamed, scheme }: { env: Env; isNamed: boolean; scheme?: Scheme | undefined },
): Promise<Socket> {
  const web = isLocal(target.host) ? undefined : (SCHEME_BY_PORT[target.port] ?? scheme);
  const proxy = web && proxyFor(new URL(`${web}://${formatHostAllowance(target)}`), env);
  if (proxy) return (proxy.protocol === "socks5:" ? socksTunnel : tunnel)(proxy, target);
  const socket = connect({
    ...target,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    ...(!isNamed && { lookup: lookUpElsewhere }),
  });
  await once(socket, "connect");
  return socket;
}

async function socksTunnel(proxy: URL, destination: Target): Promise<Socket> {
  const { SocksClient } = (await import("socks")).default;
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    destination,
    proxy: {
      type: 5,
      host: hostOf(proxy),
      port: Number(proxy.port || SOCKS_PORT),
      userId: decodeURIComponent(proxy.username),
      password: decodeURIComponent(proxy.password),
    },
  });
  return socket;
}

const hostOf = ({ hostname }: URL) => hostname.replace(/^\[(.*)\]$/, "$1");

async function tunnel(proxy: URL, target: Target): Promise<Socket> {
  const { request } = await (proxy.protocol === "https:" ? import("node:https") : import("node:http"));
  const path = formatHostAllowance(target);
  const user = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`;
  const headers = {
    host: path,
    ...(proxy.username && { "proxy-authorization": `Basic ${Buffer.from(user).toString("base64")}` }),
  };
  const host = hostOf(proxy);
  const asking = request({ host, port: proxy.port, method: "CONNECT", path, headers, agent: false }).end();
  const [{ statusCode }, socket, head] = await once(asking, "connect");
  if (statusCode === 200) {
    socket.unshift(head);
    return socket;
  }
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}
