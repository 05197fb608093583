// Serves a launch's own servers and bridges from this process, so that none needs a process of its own,
// and nothing that the agent reads in a repository can reach their environment.
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { errorMessage, YardError } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import type { HostedLaunch, LaunchPlan } from "./plan.js";
import type { Hosted } from "./servers/context.js";
import { agentEntry } from "./servers/own-entry.js";

const ADDRESS = "127.0.0.1";
const TOKEN_VARIABLE = "MCPYARD_BRIDGE_TOKEN";

/** When to load the servers' code. */
export interface HostingOptions {
  /** From the agent's start, which it overlaps. The default of 50 spares an agent that ends at once, as for `--version`. */
  preloadAfterMs?: number;
}

/**
 * Puts a plan's servers on a loopback port, behind a token, and returns the plan that points the agent there.
 * Each is made when the agent first asks for it. Rejects with `LISTEN_FAILED`.
 */
export async function hostServers(
  plan: LaunchPlan,
  { preloadAfterMs = 50 }: HostingOptions = {},
): Promise<HostedLaunch> {
  const { hosting, adapter } = plan;
  const hosted = new Map<string, Hosted>();
  if (!plan.servers.some((server) => server.hosted)) return { plan, close: async () => {} };

  const token = crypto.randomUUID();
  let loading: Promise<import("./endpoints.js").Endpoints> | undefined;
  const endpoints = () =>
    (loading ??= import("./endpoints.js").then(({ Endpoints }) => new Endpoints(hosting, hosted, token)));
  // Only the port is needed before the agent starts. HTTP itself loads with the servers.
  const port = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    socket.on("error", () => {});
    endpoints().then(
      (loaded) => loaded.accept(socket),
      () => socket.destroy(),
    );
  });
  await once(port.listen(0, ADDRESS), "listening").catch((cause) => {
    throw new YardError("LISTEN_FAILED", `Cannot listen on ${ADDRESS}: ${errorMessage(cause)}`, {
      cause,
      hint: 'Set mcp.transport to "stdio".',
    });
  });

  const origin = `http://${ADDRESS}:${(port.address() as AddressInfo).port}`;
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
    const path = `/${index}/${legalName(server.name)}`;
    hosted.set(path, server.hosted);
    return server.hosted.at({ ...entry, url: origin + path });
  });
  let preload: NodeJS.Timeout | undefined;
  // The caller starts the agent in this turn of the event loop, and the wait is counted from its end.
  const started = setImmediate(() => {
    preload = setTimeout(() => endpoints().catch(() => {}), preloadAfterMs);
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
      port.close();
      await loading?.then((loaded) => loaded.close());
    },
  };
}

/** An agent would send its calls, and the token, to a proxy. */
function withoutProxy(env: LaunchPlan["env"]): Record<string, string> {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return {};
  const spared = (given = "") => (given === "*" ? given : [given || [], ADDRESS].flat().join(","));
  return { NO_PROXY: spared(env.NO_PROXY || env.no_proxy), no_proxy: spared(env.no_proxy || env.NO_PROXY) };
}
