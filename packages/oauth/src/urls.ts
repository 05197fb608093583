import { isLoopback, printable, YardError } from "@mcpyard/core";

/** Whether credentials may travel to it. */
export function isSecure(url: URL): boolean {
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url.hostname));
}

/** Without a password, query, fragment or final slash: the canonical form, and safe to show. */
export function plainUrl(url: URL): string {
  return withoutFinalSlash(url.origin + url.pathname);
}

export function withoutFinalSlash(text: string): string {
  return text.endsWith("/") ? text.slice(0, -1) : text;
}

/** Any text that was meant as a URL, fit for a message. */
export function showUrl(text: string | URL): string {
  const url = URL.canParse(String(text)) ? new URL(text) : undefined;
  return url && url.origin !== "null" ? plainUrl(url) : printable(String(text).slice(0, 100));
}

/** Parses an address that will be opened or sent credentials. Throws `URL_UNSAFE`. */
export function secureUrl(text: string | URL, role: string, { allowLoopback = true } = {}): URL {
  const url = URL.canParse(String(text)) ? new URL(text) : undefined;
  const refuse = (reason: string) =>
    new YardError("URL_UNSAFE", `The ${role} ${showUrl(text)} was refused: ${reason}`);
  if (!url || !isSecure(url)) throw refuse("sign-in needs https, or http on this machine");
  if (url.username || url.password) throw refuse("it holds a user name or password");
  if (!allowLoopback && isLoopback(url.hostname))
    throw refuse("a remote server may not point at this machine");
  return url;
}

/** Whether a token for `resource` is one for `server`: the same origin, and its path or one above. */
export function covers(resource: string, server: URL): boolean {
  return URL.canParse(resource) && `${plainUrl(server)}/`.startsWith(`${plainUrl(new URL(resource))}/`);
}
