import type { ConnectionState } from "@mcpyard/client";
import type { Cli } from "../../cli.js";
import { withSpinner } from "../../terminal/spinner.js";
import { withYard } from "../use/with-yard.js";

/** What came of connecting to a server. */
export interface Health {
  connection: ConnectionState;
  tools?: number;
  error?: Error;
}

/** Connects to every approved server, by name. */
export async function checkServers(cli: Cli): Promise<Map<string, Health>> {
  const health = new Map<string, Health>();
  // Each server stops once it has listed, so that hundreds never run together.
  await withYard({ ...cli, idleTimeoutMs: 0 }, undefined, async (yard) => {
    await withSpinner("Starting servers", () =>
      yard.listTools({
        refresh: true,
        onError: (error, { name, state }) =>
          health.set(name, { connection: state === "needs-auth" ? state : "failed", error }),
      }),
    );
    for (const { name, catalogue } of yard.connections()) {
      if (!health.has(name))
        health.set(name, { connection: "connected", tools: catalogue.tools?.length ?? 0 });
    }
  });
  return health;
}
