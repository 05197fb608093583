import { isLoopback } from "@mcpyard/core";

export function withoutEndSlash(text: string): string {
  return text.replace(/\/$/, "");
}

/** Whether tokens and keys are safe on their way to and from that address. */
export function isSecure(address: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
}
