// Serves a launch's own servers and bridges from this process, so that none needs a process of its own,
// and nothing that the agent reads in a repository can reach their environment.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { errorMessage, YardError } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import type { HostedLaunch, LaunchPlan } from "./plan.js";
import { agentEntry } from "./servers/own-entry.js";

const ADDRESS = "127.0.0.1";
const TOKEN_VARIABLE = "MCPYARD_BRIDGE_TOKEN";

/** The agent starts first, and the servers' code loads while it does. */
const PRELOAD_AFTER_MS = 50;

/**
 * Puts a plan's servers on a loopback port, behind a token, and returns the plan that points the agent there.
 * Each is made when the agent first asks for it. Rejects with `LISTEN_FAILED`.
 */
export async function hostServers(plan: LaunchPlan): Promise<HostedLaunch> {
  const { hosting, adapter } = plan;
  const pathOf = (name: string, index: number) => `/${index}/${legalName(name)}`;
  const hosted = new Map(
    plan.servers.flatMap((server, index) =>
      server.hosted ? [[pathOf(server.name, index), server.hosted]] : [],
    ),
  );
  if (hosted.size === 0) return { plan, close: async () => {} };

  const token = randomBytes(24).toString("base64url");
  let loading: Promise<import("./endpoints.js").Endpoints> | undefined;
  const endpoints = () =>
    (loading ??= import("./endpoints.js").then(({ Endpoints }) => new Endpoints(hosting)));
  // Only the agent connects, and it must never meet a socket that was closed for being idle.
  const http = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const server = hosted.get(request.url ?? "");
    if (!server) return void response.writeHead(404).end();
    if (!presents(request, token)) return void response.writeHead(401).end();
    endpoints()
      .then((loaded) => loaded.answer(server, request, response))
      .catch(() => response.destroy());
  });
  await once(http.listen(0, ADDRESS), "listening").catch((cause) => {
    throw new YardError("LISTEN_FAILED", `Cannot listen on ${ADDRESS}: ${errorMessage(cause)}`, {
      cause,
      hint: 'Set mcp.transport to "stdio".',
    });
  });

  const origin = `http://${ADDRESS}:${(http.address() as AddressInfo).port}`;
  const headers = { Authorization: `Bearer ${adapter.entriesArePublic ? `\${${TOKEN_VARIABLE}}` : token}` };
  // Most entries differ only in their address.
  const written = new Map<string, Record<string, unknown>>();
  const servers = plan.servers.map((server, index) => {
    if (!server.hosted) return server;
    const { settings } = server.hosted;
    const key = JSON.stringify(settings);
    const definition = { type: "http" as const, url: origin, headers, ...settings };
    const entry = written.get(key) ?? agentEntry(server.name, definition, { adapter, host: hosting.host });
    written.set(key, entry);
    return { ...server, entry: { ...entry, url: origin + pathOf(server.name, index) } };
  });
  let preload: NodeJS.Timeout | undefined;
  // The caller starts the agent in this turn of the event loop, and the wait is counted from its end.
  const started = setImmediate(() => {
    preload = setTimeout(() => endpoints().catch(() => {}), PRELOAD_AFTER_MS);
  });
  const env = {
    ...plan.env,
    ...withoutProxy(plan.env),
    ...(adapter.entriesArePublic && { [TOKEN_VARIABLE]: token }),
  };
  return {
    plan: { ...plan, servers, env },
    async close() {
      clearImmediate(started);
      clearTimeout(preload);
      http.close();
      await loading?.then((loaded) => loaded.close());
      http.closeAllConnections();
    },
  };
}

/** opencode joins a header of the entry that ours replaces to ours, so the token may be one of several values. */
function presents({ headersDistinct }: IncomingMessage, token: string): boolean {
  const expected = Buffer.from(`Bearer ${token}`);
  return (headersDistinct.authorization ?? [])
    .flatMap((header) => header.split(",").map((value) => Buffer.from(value.trim())))
    .some((given) => given.length === expected.length && timingSafeEqual(given, expected));
}

/** An agent would send its calls, and the token, to a proxy. */
function withoutProxy(env: LaunchPlan["env"]): Record<string, string> {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return {};
  const spared = (given = "") => (given === "*" ? given : [given || [], ADDRESS].flat().join(","));
  return { NO_PROXY: spared(env.NO_PROXY || env.no_proxy), no_proxy: spared(env.no_proxy || env.NO_PROXY) };
}
