import type { CallOptions } from "@mcpyard/client";
import type { Call, YardServer } from "@mcpyard/server-kit";
import { LOG_LEVEL_META_KEY, type LoggingLevel } from "@modelcontextprotocol/server";
import { lineTo } from "./caller.js";

export const LOGGING = { logging: {} };

const LEVELS: LoggingLevel[] = [
  "debug",
  "info",
  "notice",
  "warning",
  "error",
  "critical",
  "alert",
  "emergency",
];

/** The level that each HTTP session has set. The SDK files it under an id that it then does not look up. */
const sessionLevels = new WeakMap<object, LoggingLevel>();

/** The same hosting, declaring log messages to HTTP clients too. */
export function withLogging(hosting: YardServer["hosting"]): YardServer["hosting"] {
  return {
    ...hosting,
    createInstance(link) {
      const instance = hosting.createInstance(link);
      instance.server.registerCapabilities(LOGGING);
      if (link.era === "modern") return instance;
      instance.server.setRequestHandler("logging/setLevel", ({ params }) => {
        sessionLevels.set(instance.server, params.level);
        return {};
      });
      return instance;
    },
  };
}

/** Passes on what a server tells a caller besides the result. Sending fails only if the client is gone. */
export function noticesFor(call: Call): Pick<CallOptions, "onLog" | "onElicitComplete"> {
  // Protocol 2026-07-28 has messages only within a request, and only for a client that has named a level.
  const lasting = lineTo(call);
  if (call.era === "modern" && !(LOG_LEVEL_META_KEY in (call.context.mcpReq.envelope ?? {}))) return {};
  return {
    onLog(message, { hasEnded }) {
      const least = (lasting && sessionLevels.get(lasting)) ?? "debug";
      if (LEVELS.indexOf(message.level) < LEVELS.indexOf(least)) return;
      const { mcpReq, sessionId } = call.context;
      const sent = hasEnded
        ? lasting?.sendLoggingMessage(message, sessionId)
        : mcpReq.log(message.level, message.data, message.logger);
      sent?.catch(() => {});
    },
    onElicitComplete(elicitationId) {
      const method = "notifications/elicitation/complete";
      lasting?.notification({ method, params: { elicitationId } }).catch(() => {});
    },
  };
}
