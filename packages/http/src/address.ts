import { isLoopback, printable, YardError } from "@mcpyard/core";

export interface ListenAddress {
  /** As in a URL, so an IPv6 address has brackets. */
  hostname: string;
  port: number;
  loopback: boolean;
}

/** Reads `HOST:PORT`, or a bare port, which is on 127.0.0.1. */
export function parseListenAddress(text: string): ListenAddress {
  const [, host = "127.0.0.1", port] = /^(?:(\[[\da-f:.]+\]|[\w.-]+):)?(\d{1,5})$/i.exec(text.trim()) ?? [];
  if (port === undefined || !URL.canParse(`http://${host}:${port}`)) {
    throw new YardError("OPTION_INVALID", `"${printable(text)}" is not an address to listen on`, {
      hint: "Give a host and a port, such as 127.0.0.1:7777 or [::1]:7777",
    });
  }
  const { hostname } = new URL(`http://${host}`);

  return { hostname, port: Number(port), loopback: isLoopback(hostname) };
}
