import { join } from "node:path";
import { findProject } from "@mcpyard/config";
import { type Host, type HostOptions, onFirstUse, resolveHost, stateFile, yardPaths } from "@mcpyard/core";
import * as z from "zod/mini";

const KEPT = 50;

const requestSchema = () => z.object({ id: z.string(), project: z.string(), name: z.string() });

export type ReconnectRequest = z.infer<ReturnType<typeof requestSchema>>;

const requestsSchema = onFirstUse(() => z.object({ requests: z.array(requestSchema()) }));

export function reconnectStore(host: Host) {
  return stateFile(join(yardPaths(host).stateDir, "reconnects.json"), {
    version: 1,
    get schema() {
      return requestsSchema();
    },
    empty: () => ({ requests: [] as ReconnectRequest[] }),
  });
}

export async function postRequest(request: ReconnectRequest, host: Host): Promise<void> {
  await reconnectStore(host).update((state) => {
    state.requests = [...state.requests, request].slice(-KEPT);
  });
}

/** Asks every watching yard of this project, such as a running gateway, to reconnect a server. */
export function requestReconnect(name: string, options: HostOptions = {}): Promise<void> {
  const host = resolveHost(options);
  return postRequest({ id: crypto.randomUUID(), project: findProject(host.cwd, host.home).key, name }, host);
}
