import type { Socket } from "node:net";
import type { Scheme, Target } from "./dial.js";
import { normalHost } from "./hosts.js";

const MAX_HEAD_BYTES = 64 * 1024;

export interface ProxyRequest {
  readonly target: Target;
  readonly scheme: Scheme;
  /** What the program is told once the connection stands. */
  readonly reply: string;
  /** What the target is sent first. */
  readonly opening: Buffer;
}

/** Reads the head of an HTTP proxy request, and leaves the socket paused. `undefined` if it is none. */
export function readProxyRequest(socket: Socket): Promise<ProxyRequest | undefined> {
  return new Promise((resolve) => {
    let received = Buffer.alloc(0);
    function onData(chunk: Buffer): void {
      received = Buffer.concat([received, chunk]);
      const end = received.indexOf("\r\n\r\n");
      if (end < 0 && received.length <= MAX_HEAD_BYTES) return;
      socket.pause().off("data", onData);
      resolve(end < 0 ? undefined : parse(received.toString("latin1", 0, end), received.subarray(end + 4)));
    }
    const giveUp = () => resolve(undefined);
    socket.on("data", onData).once("end", giveUp).once("close", giveUp);
  });
}

function parse(head: string, rest: Buffer): ProxyRequest | undefined {
  const [line = "", ...headers] = head.split("\r\n");
  const [method, address = "", version] = line.split(" ");
  const isTunnel = method === "CONNECT";
  const [, authority, path = ""] =
    /^http:\/\/([^/?]*)(.*)$/i.exec(isTunnel ? `http://${address}` : address) ?? [];
  if (!URL.canParse(`http://${authority ?? ""}`)) return undefined;
  const url = new URL(`http://${authority}`);
  const host = normalHost(url.hostname);
  if (!host) return undefined;
  const target = { host, port: Number(url.port || 80) };
  if (isTunnel)
    return { target, scheme: "https", reply: "HTTP/1.1 200 Connection established\r\n\r\n", opening: rest };
  // One request a connection, since the next may be meant for another host.
  const kept = headers.filter(
    (header) => !/^(proxy-[\w-]*|keep-alive):|^connection:(?!.*upgrade)/i.test(header),
  );
  const closing = kept.some((header) => /^connection:/i.test(header)) ? [] : ["Connection: close"];
  const lines = [
    `${method} ${path.startsWith("/") ? path : `/${path}`} ${version}`,
    ...kept,
    ...closing,
    "",
    "",
  ];
  return {
    target,
    scheme: "http",
    reply: "",
    opening: Buffer.concat([Buffer.from(lines.join("\r\n"), "latin1"), rest]),
  };
}

export function proxyFailure(status: "403 Forbidden" | "502 Bad Gateway", text: string): string {
  return `HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
}
