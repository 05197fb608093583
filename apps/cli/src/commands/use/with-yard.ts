import { type CallOptions, type Connection, openYard, type Yard, type YardOptions } from "@mcpyard/client";
import type { Cli } from "../../cli.js";
import { canAsk } from "../../terminal/prompt.js";
import { withSpinner } from "../../terminal/spinner.js";

/** Runs `work` on the named server or on all, and stops whatever it started. */
export async function withYard(
  options: Cli & YardOptions,
  server: string | undefined,
  work: (yard: Yard) => Promise<void>,
): Promise<void> {
  const yard = await openYard({ ...options, only: server === undefined ? undefined : [server] });
  try {
    await work(yard);
  } finally {
    await yard.close();
  }
}

/** Starts one server and makes a request of it, with a spinner that shows its progress. */
export function withRequest<Result>(
  connection: Connection,
  label: string,
  request: (options: CallOptions) => Promise<Result>,
): Promise<Result> {
  return withSpinner(`Starting ${connection.name}`, (relabel) => {
    connection.on("state", () => connection.state === "connected" && relabel(label));
    return request({
      caller: { via: "cli" },
      ask: canAsk()
        ? async ({ message }) => (await import("./elicit.js")).confirmOnTerminal(message)
        : undefined,
      onProgress({ progress, total, message }) {
        const share = total ? `${Math.floor((100 * progress) / total)}%` : `${progress}`;
        relabel(`${label}: ${share} ${message ?? ""}`);
      },
      onElicit: async (question) => (await import("./elicit.js")).askOnTerminal(connection.name, question),
    });
  });
}
