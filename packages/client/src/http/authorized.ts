import type { RemoteDefinition } from "@mcpyard/config";
import { errorCode, errorMessage, YardError } from "@mcpyard/core";
import { connectingAuth } from "../auth/connecting.js";
import { dispatcherFor } from "../dispatcher.js";
import { causesOf, quoted } from "../errors.js";
import type { Target } from "../session/target.js";
import { certificatesOf, tlsHint } from "../tls.js";
import { returningCookies } from "./cookies.js";
import type { Outgoing, Send } from "./exchange.js";
import { forgottenAs404 } from "./forgotten.js";
import { sendByDispatcher, sendByFetch } from "./network.js";
import { followingRedirects } from "./redirects.js";

type HeaderValues = Outgoing["headers"];

/** The server's URL, and a way to it that adds its credentials: configured, from its helper, or by sign-in. */
export function authorizedEndpoint(target: Target): { url: URL; send: Send } {
  const { server, resolved, settings } = target;
  const definition = resolved.definition as RemoteDefinition;
  const url = new URL(definition.url);
  const configured = headerValues(Object.entries(definition.headers));
  if (url.username || url.password) {
    const pair = process.getBuiltinModule("node:querystring").unescape(`${url.username}:${url.password}`);
    const basic = Buffer.from(pair).toString("base64");
    resolved.redactor.add(basic);
    configured.authorization ??= `Basic ${basic}`;
    url.username = url.password = "";
  }

  const plain = forgottenAs404(returningCookies(network(target), url));
  const auth = connectingAuth(server, resolved, { ...settings.host, fetch: settings.fetch });
  const { headersHelper } = definition;
  let fromHelper: Promise<HeaderValues> | undefined;

  function askHelper(command: string): Promise<HeaderValues> {
    fromHelper ??= import("./helper.js")
      .then(({ runHeadersHelper }) => runHeadersHelper(command, url.href, target))
      .then(headerValues, (error) => {
        fromHelper = undefined;
        throw error;
      });
    return fromHelper;
  }

  function send(request: Outgoing, extra?: HeaderValues) {
    const sendWith = (credentials?: HeaderValues) =>
      plain({ ...request, headers: { ...configured, ...extra, ...request.headers, ...credentials } });
    return auth && extra?.authorization === undefined ? auth.authorize(request, sendWith) : sendWith();
  }

  async function sendWithHelper(request: Outgoing, command: string) {
    const used = askHelper(command);
    try {
      const response = await send(request, await used);
      if (response.status !== 401) return response;
      await response.body.cancel();
    } catch (error) {
      // With no `Authorization` from the helper, sign-in sees the 401 first.
      if (errorCode(error) !== "AUTH_REQUIRED") throw error;
    }
    // Requests that were refused together share one new run.
    if (fromHelper === used) fromHelper = undefined;
    return send(request, await askHelper(command));
  }

  return {
    url,
    send: followingRedirects(headersHelper ? (one) => sendWithHelper(one, headersHelper) : send),
  };
}

/** As `fetch` takes them: trimmed, and without those that only the connection can know. */
function headerValues(given: Iterable<[string, string]>): Record<string, string> {
  const pairs = [...given].map(([name, value]) => [name.toLowerCase(), value.trim()] as const);
  return Object.fromEntries(pairs.filter(([name]) => name !== "host" && name !== "content-length"));
}

function network({ server, resolved, settings: { host, fetch } }: Target): Send {
  const send = fetch
    ? sendByFetch(fetch)
    : sendByDispatcher((url) => dispatcherFor(url, host, certificatesOf(resolved, host)), server.name);
  return (request) =>
    send(request).catch((error) => {
      if (request.controller.isAborted || error instanceof YardError) throw error;
      // "fetch failed" says nothing. The reason is at the end of its causes.
      const root = causesOf(error).at(-1);
      const reason = resolved.redactor.redact(errorMessage(root) || `${errorCode(root)}`);
      throw new YardError("SERVER_UNREACHABLE", `${quoted(server.name)} cannot be reached: ${reason}`, {
        hint: tlsHint(root) ?? "Check its URL, that it is running, and the proxy variables.",
      });
    });
}
