import { lookup } from "node:dns";
import { once } from "node:events";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import type { Env } from "@mcpyard/core";
import { formatHostAllowance, isLocal } from "./hosts.js";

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

/** Connects from outside the sandbox, through the user's own proxy if web traffic needs one. */
export async function dial(
  target: Target,
  { env, isNamed }: { env: Env; isNamed: boolean },
): Promise<Socket> {
  const proxy = proxyFor(target, env);
  if (proxy) return tunnel(proxy, target);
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

function proxyFor({ host, port }: Target, env: Env): URL | undefined {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const given = port === 443 ? variable("https_proxy") : port === 80 ? variable("http_proxy") : undefined;
  const isExempt = (variable("no_proxy") ?? "")
    .split(/[\s,]+/)
    .map((entry) =>
      entry
        .toLowerCase()
        .replace(/^\*?\./, "")
        .replace(`:${port}`, ""),
    )
    .some((entry) => entry === "*" || entry === host || (entry !== "" && host.endsWith(`.${entry}`)));
  if (!given || isExempt || isLocal(host)) return undefined;
  return new URL(given.includes("://") ? given : `http://${given}`);
}

async function tunnel(proxy: URL, target: Target): Promise<Socket> {
  const { request } = await (proxy.protocol === "https:" ? import("node:https") : import("node:http"));
  const path = formatHostAllowance(target);
  const user = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`;
  const headers = {
    host: path,
    ...(proxy.username && { "proxy-authorization": `Basic ${Buffer.from(user).toString("base64")}` }),
  };
  const host = isIP(proxy.hostname.slice(1, -1)) ? proxy.hostname.slice(1, -1) : proxy.hostname;
  const asking = request({ host, port: proxy.port, method: "CONNECT", path, headers, agent: false }).end();
  const [{ statusCode }, socket, head] = await once(asking, "connect");
  if (statusCode === 200) {
    socket.unshift(head);
    return socket;
  }
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}
