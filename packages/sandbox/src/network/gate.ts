import type { ChildProcess } from "node:child_process";
import type { Socket as Datagrams } from "node:dgram";
import type { Server, Socket } from "node:net";
import type { Env } from "@mcpyard/core";
import { dial, type Target } from "./dial.js";
import { coversHost, formatHostAllowance, type HostAllowance, normalHost } from "./hosts.js";
import { PROXY_PORT, RELAY_DOMAIN, RELAY_PORT } from "./inside.js";
import { answerQuery } from "./names.js";
import { type ProxyRequest, proxyFailure, readProxyRequest } from "./proxy.js";

const MAX_CONNECTIONS = 256;
const MAX_NAMES = 16_384;
const WEB_PORTS = [80, 443];
/** SSH, SQL Server, MySQL, PostgreSQL, Redis and MongoDB, whose clients know nothing of proxies. */
const SERVICE_PORTS = [22, 1433, 3306, 5432, 6379, 27017];

export interface GateOptions {
  readonly allowed: readonly HostAllowance[];
  /** For its proxy variables. */
  readonly env: Env;
  /** Gets the allowance that would have let the connection through. */
  onRefusal?: ((host: string) => void) | undefined;
}

/** The only way out of one sandbox. It runs in this process, on sockets that were opened inside. */
export class NetworkGate {
  /** The ports that it listens on inside. */
  readonly ports: readonly number[];
  readonly #options: GateOptions;
  readonly #addresses = new Map<string, string>();
  readonly #targets = new Map<string, HostAllowance>();
  readonly #listeners: (Server | Datagrams)[] = [];
  readonly #sockets = new Set<Socket>();

  constructor(options: GateOptions) {
    this.#options = options;
    const ports = options.allowed.flatMap(({ port }) => port ?? [...WEB_PORTS, ...SERVICE_PORTS]);
    this.ports = [...new Set([PROXY_PORT, RELAY_PORT, ...ports])];
  }

  /** Takes the sockets that are opened inside before the program starts, and closes them when it has ended. */
  attach(child: ChildProcess): void {
    child.on("message", (port, handle) => {
      if (port === "names") this.#serveNames(handle as unknown as Datagrams);
      else this.#serve(handle as Server, port as number);
    });
    child.once("exit", () => {
      for (const listener of this.#listeners.splice(0)) listener.close();
      for (const socket of this.#sockets) socket.destroy();
    });
  }

  #serveNames(socket: Datagrams): void {
    this.#listeners.push(socket.unref());
    socket.on("error", () => {});
    socket.on("message", (query, { address, port }) => {
      const answer = answerQuery(query, (name) => this.#addressOf(name));
      if (answer && port > 0) socket.send(answer, port, address);
    });
  }

  #addressOf(name: string): string | undefined {
    const known = this.#addresses.get(name);
    if (known) return known;
    const [, digits, relayed] = name.endsWith(`.${RELAY_DOMAIN}`)
      ? (/^(\d{1,5})\.(.+)/.exec(name.slice(0, -RELAY_DOMAIN.length - 1)) ?? [])
      : [];
    const host = normalHost(relayed?.replaceAll("_c_", ":") ?? name);
    if (!host || host.endsWith(".arpa") || this.#targets.size >= MAX_NAMES) return undefined;
    const port = digits === undefined ? undefined : Number(digits);
    if (!this.#admits({ host, port })) return undefined;
    const address = `127.128.${this.#targets.size >> 7}.${(this.#targets.size & 127) + 1}`;
    this.#addresses.set(name, address);
    this.#targets.set(address, { host, port });
    return address;
  }

  /** With no port, whether any port of the host is allowed. */
  #admits({ host, port }: HostAllowance): boolean {
    if (this.#options.allowed.some((one) => coversHost(one, { host, port: port ?? one.port }))) return true;
    const isUsual = port !== undefined && WEB_PORTS.includes(port) && host !== "localhost";
    this.#options.onRefusal?.(formatHostAllowance({ host, port: isUsual ? undefined : port }));
    return false;
  }

  #serve(server: Server, port: number): void {
    this.#listeners.push(server.unref());
    server.on("error", () => {});
    server.on("connection", (inside) => {
      if (this.#sockets.size >= 2 * MAX_CONNECTIONS) return void inside.destroy();
      inside.allowHalfOpen = true;
      this.#hold(inside.setNoDelay());
      void (port === PROXY_PORT ? this.#relayProxied(inside) : this.#relayDirect(inside, port));
    });
  }

  async #relayDirect(inside: Socket, port: number): Promise<void> {
    const named = this.#targets.get(inside.localAddress ?? "");
    const target = { host: named?.host ?? "localhost", port: named?.port ?? port };
    if (!this.#admits(target) || !(await this.#join(inside, { target }))) inside.destroy();
  }

  async #relayProxied(inside: Socket): Promise<void> {
    const request = await readProxyRequest(inside);
    if (!request) return void inside.destroy();
    const shown = formatHostAllowance(request.target);
    const fail = (answer: string) => void inside.resume().end(answer);
    if (!this.#admits(request.target))
      return fail(proxyFailure("403 Forbidden", `The sandbox does not allow ${shown}`));
    if (!(await this.#join(inside, request)))
      fail(proxyFailure("502 Bad Gateway", `${shown} cannot be reached`));
  }

  /** Resolves to whether the target could be reached. */
  async #join(
    inside: Socket,
    { target, scheme, reply, opening }: Partial<ProxyRequest> & { target: Target },
  ): Promise<boolean> {
    const { allowed, env } = this.#options;
    const isNamed = allowed.some((one) => one.host === target.host && coversHost(one, target));
    const outside = await dial(target, { env, isNamed, scheme }).catch(() => undefined);
    if (!outside) return false;
    this.#hold(outside);
    if (inside.destroyed) outside.destroy();
    if (reply) inside.write(reply);
    if (opening) outside.write(opening);
    for (const [from, to] of [
      [inside, outside],
      [outside, inside],
    ] as const) {
      from.once("close", () => to.destroySoon()).pipe(to);
    }
    return true;
  }

  #hold(socket: Socket): void {
    this.#sockets.add(socket.unref());
    socket.on("error", () => {}).once("close", () => this.#sockets.delete(socket));
  }
}
