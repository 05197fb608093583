import type { Connection, Yard } from "@mcpyard/client";
import { formatProblem } from "@mcpyard/config";
import { errorCode, explainError, type Logger } from "@mcpyard/core";
import type { YardServer } from "@mcpyard/server-kit";
import type { Upstream } from "./upstream.js";

/** Clients list everything again at each announcement, so a hundred servers must not make a hundred. */
const QUIET_MS = 200;

/** Tells clients when a list changes: at once, and then at most once in each quiet spell. */
export function announceLists({ yard, serves }: Upstream, changed: YardServer["changed"]): void {
  const resources = throttled(changed.resources);
  const announce = {
    tools: throttled(changed.tools),
    prompts: throttled(changed.prompts),
    resources,
    resourceTemplates: resources,
  };
  yard.on("catalogue", ({ name }, kind) => serves(name) && announce[kind]());
}

function throttled(act: () => void): () => void {
  let state: "ready" | "quiet" | "due" = "ready";
  function run(): void {
    state = "quiet";
    act();
    setTimeout(() => {
      if (state === "due") run();
      else state = "ready";
    }, QUIET_MS).unref();
  }
  return () => {
    if (state === "ready") run();
    else state = "due";
  };
}

/** Logs each broken file, pending entry and failed server, once. */
export function logTrouble(yard: Yard, logger: Logger): void {
  let told = new Set<string>();
  function onConfig(): void {
    const { problems, statuses } = yard.servers;
    const faults = [...problems, ...statuses.flatMap(({ entry }) => entry.problem ?? [])];
    const now = new Set([
      ...faults.map(formatProblem),
      ...statuses.flatMap(({ state, entry }) =>
        state === "pending" ? `"${entry.name}" is pending approval, so it is not served` : [],
      ),
    ]);
    for (const text of now) if (!told.has(text)) logger.warn(text);
    told = now;
  }
  onConfig();
  yard.on("config", onConfig);
  // A start is tried again and again, and says the same each time.
  const failures = new WeakMap<Connection, string | undefined>();
  yard.on("state", (connection) => {
    const { error, lastError } = connection;
    const isNews = error && error.message !== failures.get(connection);
    failures.set(connection, lastError?.message);
    if (isNews)
      logger[errorCode(error) === "SERVER_IS_GATEWAY" ? "debug" : "warn"](
        explainError(error, yard.options.app),
      );
  });
}
