import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { errorCode, errorMessage, isLoopback, YardError } from "@mcpyard/core";
import type { Context } from "../context.js";
import { secureUrl } from "../urls.js";
import { type Outcome, sendPage } from "./page.js";

/** Waits for the browser's redirect, whether it arrives on loopback or is pasted. */
export interface Callback {
  readonly redirectUri: string;
  readonly port: number | undefined;
  /** The first redirect that carries our `state`. */
  readonly answer: Promise<URLSearchParams>;
  paste(redirect: string): void;
  /** Shows a waiting browser the outcome, and stops listening. */
  close(outcome: Outcome): Promise<void>;
}

export async function openCallback(context: Context, state: string, lastPort?: number): Promise<Callback> {
  const { redirectUri: configured, callbackPort } = context.options;
  const url = secureUrl(configured || "http://localhost/callback", "redirect URI");
  const isDirect = url.protocol === "http:" && isLoopback(url.hostname);
  const fixedPort = (isDirect && Number(url.port)) || callbackPort;
  const waiting: ServerResponse[] = [];
  let accept: (answer: URLSearchParams) => void = () => {};
  const answer = new Promise<URLSearchParams>((resolve) => {
    accept = resolve;
  });

  const handle: RequestListener = ({ method, url: target = "" }, response) => {
    const query = queryOf(target);
    if (method !== "GET" || target.split("?")[0] !== url.pathname) response.writeHead(404).end();
    else if (query.get("state") === state) {
      waiting.push(response);
      accept(query);
    } else {
      // Any page can send a request here, so a stranger must not be able to end the wait.
      void sendPage(
        response,
        {
          ok: false,
          text: "This is not the sign-in that is waiting. Use the newest link.",
        },
        context.host.app,
      );
    }
  };
  // An https redirect is pasted, unless a tunnel brings it to `callbackPort`.
  const hostname = isDirect ? url.hostname : "localhost";
  const servers = isDirect || fixedPort ? await listen(handle, hostname, fixedPort, lastPort) : [];
  const port = servers[0] && portOf(servers[0]);
  const isComplete = !isDirect || url.port !== "";
  if (!isComplete) url.port = String(port);

  return {
    // As written where possible, since providers compare it letter by letter.
    redirectUri: isComplete && configured ? configured : url.href,
    port,
    answer,
    paste(redirect) {
      // Terminals wrap and quote what is copied from them, and a shell escapes it.
      const query = queryOf(redirect.replace(/[\s\\]|^\W+|["'`>]+\s*$/g, ""));
      if (query.get("state") === state) return accept(query);
      const fault = query.has("state")
        ? "belongs to another sign-in"
        : "is not the address that the browser ended on";
      throw new YardError("REDIRECT_INVALID", `That ${fault}`, {
        hint: `Copy the whole address from the browser, even if the page failed to load. It starts with ${url.href}`,
      });
    },
    async close(outcome) {
      await Promise.all(waiting.splice(0).map((response) => sendPage(response, outcome, context.host.app)));
      for (const server of servers) server.close().closeAllConnections();
    },
  };

  function queryOf(address: string): URLSearchParams {
    const query = new URLSearchParams(address.slice(address.indexOf("?") + 1).split("#")[0]);
    // The link that we gave out carries the state too, and is easily pasted by mistake.
    return query.has("code") || query.has("error") ? query : new URLSearchParams();
  }
}

function portOf(server: Server): number {
  return (server.address() as AddressInfo).port;
}

async function listen(handle: RequestListener, hostname: string, fixed?: number, preferred = 0) {
  // A browser may take `localhost` for either, so another program must not be holding one of them.
  const addresses = hostname === "localhost" ? ["127.0.0.1", "::1"] : [hostname.replace(/[[\]]/g, "")];
  let cause: unknown;
  for (const port of fixed ? [fixed] : [preferred, 0, 0]) {
    const servers: Server[] = [];
    try {
      for (const address of addresses) {
        const server = createServer(handle).listen(servers[0] ? portOf(servers[0]) : port, address);
        await once(server, "listening");
        servers.push(server);
      }
      return servers;
    } catch (error) {
      const lacksIpv6 = servers.length > 0 && errorCode(error) !== "EADDRINUSE";
      if (lacksIpv6) return servers;
      for (const server of servers) server.close();
      cause = error;
    }
  }
  const reason =
    errorCode(cause) === "EADDRINUSE" ? "is in use" : `cannot be opened (${errorMessage(cause)})`;
  throw new YardError("CALLBACK_PORT_BUSY", `The callback port${fixed ? ` ${fixed}` : ""} ${reason}`, {
    cause,
    hint: "Free the port, or register another with the provider and set it as oauth.callbackPort.",
  });
}
