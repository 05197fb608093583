import type { ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import type { App } from "@mcpyard/core";

export interface Outcome {
  readonly ok: boolean;
  readonly text: string;
}

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
body { display: grid; place-items: center; min-height: 90vh; margin: 0 1rem }
main { max-width: 34rem; padding: 1.5rem 2rem; border: 1px solid #8884; border-top: 4px solid #c33; border-radius: .5rem }
main.ok { border-top-color: #2a7 }
h1 { margin: 0; font-size: 1.4rem }
p { white-space: pre-line; overflow-wrap: anywhere }
small { opacity: .7 }`;

/** Tells the browser how the sign-in ended. Resolves once that is sent, or the browser has left. */
export async function sendPage(response: ServerResponse, { ok, text }: Outcome, app: App): Promise<void> {
  const title = ok ? "Signed in" : "Sign-in failed";
  const escaped = text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  response.writeHead(ok ? 200 : 400, {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    // The page's address holds the authorization code.
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    connection: "close",
  });
  response.end(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}</style>
<main class="${ok ? "ok" : "failed"}"><h1>${title}</h1><p>${escaped}</p><small>${app.name}</small></main>
</html>`);
  await finished(response).catch(() => {});
}
