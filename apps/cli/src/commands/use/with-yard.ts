import { type CallOptions, type Connection, openYard, type Yard, type YardOptions } from "@mcpyard/client";
import { formatProblem } from "@mcpyard/config";
import { YardError } from "@mcpyard/core";
import type { Cli } from "../../cli.js";
import { withSpinner } from "../../terminal/spinner.js";

/** Runs `work` on the named server or on all, and stops whatever it started. */
export async function withYard(
  options: Cli & YardOptions,
  server: string | undefined,
  work: (yard: Yard) => Promise<void>,
): Promise<void> {
  const yard = await openYard({ ...options, only: server === undefined ? undefined : [server] });
  try {
    // Other files are found, but this one was asked for. Without it a namesake could take the call.
    const asked = yard.servers.problems.find(({ scope }) => scope === "cli");
    if (asked) throw new YardError("CONFIG_INVALID", formatProblem(asked));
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
      onProgress({ progress, total, message }) {
        const share = total ? `${Math.floor((100 * progress) / total)}%` : `${progress}`;
        relabel(`${label}: ${share} ${message ?? ""}`);
      },
      onElicit: async (question) => (await import("./elicit.js")).askOnTerminal(connection.name, question),
    });
  });
}
