import type { RemoteDefinition } from "@mcpyard/config";
import { errorCode, errorMessage, YardError } from "@mcpyard/core";
import { authenticatingFetch } from "../auth/connecting.js";
import { causesOf, quoted } from "../errors.js";
import type { Fetch } from "../options.js";
import { fetchFor } from "../proxy.js";
import type { Target } from "../session/target.js";
import { tlsHint } from "../tls.js";
import { returningCookies } from "./cookies.js";
import { forgottenAs404 } from "./forgotten.js";
import { runHeadersHelper } from "./helper.js";

/** The server's URL, and a `fetch` that adds its credentials: configured, from its helper, or by sign-in. */
export function authorizedEndpoint(target: Target): { url: URL; fetch: Fetch } {
  const { server, resolved, settings } = target;
  const definition = resolved.definition as RemoteDefinition;
  const url = new URL(definition.url);
  const configured = new Headers(definition.headers);
  if (url.username || url.password) {
    // `fetch` refuses a URL with credentials in it.
    const pair = process.getBuiltinModule("node:querystring").unescape(`${url.username}:${url.password}`);
    const basic = Buffer.from(pair).toString("base64");
    resolved.redactor.add(basic);
    if (!configured.has("authorization")) configured.set("authorization", `Basic ${basic}`);
    url.username = url.password = "";
  }

  const network = explainingFailures(fetchFor(resolved, { ...settings.host, fetch: settings.fetch }), target);
  const plain = forgottenAs404(returningCookies(network, url));
  const signedIn = authenticatingFetch(server, resolved, plain, { ...settings.host, fetch: settings.fetch });
  const { headersHelper } = definition;
  let fromHelper: Promise<Headers> | undefined;
  function askHelper(): Promise<Headers> | undefined {
    if (!headersHelper) return undefined;
    fromHelper ??= runHeadersHelper(headersHelper, url.href, target).catch((error) => {
      fromHelper = undefined;
      throw error;
    });
    return fromHelper;
  }

  function send(input: Parameters<Fetch>[0], init: RequestInit | undefined, extra: Headers | undefined) {
    const headers = new Headers(configured);
    for (const [name, value] of [...(extra ?? []), ...new Headers(init?.headers)]) headers.set(name, value);
    return (headers.has("authorization") ? plain : signedIn)(input, { ...init, headers });
  }

  const fetch: Fetch = async (input, init) => {
    const used = askHelper();
    if (!used) return send(input, init, undefined);
    try {
      const response = await send(input, init, await used);
      if (response.status !== 401) return response;
      await response.body?.cancel();
    } catch (error) {
      // With no `Authorization` from the helper, sign-in sees the 401 first.
      if (errorCode(error) !== "AUTH_REQUIRED") throw error;
    }
    // Requests that were refused together share one new run.
    if (fromHelper === used) fromHelper = undefined;
    return send(input, init, await askHelper());
  };
  return { url, fetch };
}

/** "fetch failed" says nothing. The reason is at the end of its causes. */
function explainingFailures(fetch: Fetch, { server, resolved }: Target): Fetch {
  return (input, init) =>
    fetch(input, init).catch((error) => {
      if (init?.signal?.aborted || error instanceof YardError) throw error;
      const root = causesOf(error).at(-1);
      const reason = resolved.redactor.redact(errorMessage(root) || `${errorCode(root)}`);
      throw new YardError("SERVER_UNREACHABLE", `${quoted(server.name)} cannot be reached: ${reason}`, {
        hint: tlsHint(root) ?? "Check its URL, that it is running, and the proxy variables.",
      });
    });
}
