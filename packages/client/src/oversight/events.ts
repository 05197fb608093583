import { clipName, clipNames } from "@mcpyard/audit";
import { steadyNow } from "@mcpyard/core";
import { type Catalogue, diffTools } from "../catalogue/catalogue.js";
import type { Connection } from "../connection.js";
import type { Journal } from "./journal.js";

const MAX_STDERR = 8_000;
/** A server that stays broken is tried again and again, and must not push all else out of the log. */
const REPEAT_MS = 600_000;

/** Logs each start of a server, and each failure with its last words. */
export function logStates(connection: Connection, journal: Journal): void {
  const { name: server } = connection;
  let [previous, since] = [connection.state, steadyNow()];
  let lastFailure = { reason: "", at: 0 };
  connection.on("state", () => {
    const [{ state, error, details }, before, now] = [connection, previous, steadyNow()];
    if (state === before) return;
    const ms = Math.round(now - since);
    [previous, since] = [state, now];
    if (state === "connected" && before === "connecting") {
      lastFailure = { reason: "", at: 0 };
      journal.note({ event: details?.joined ? "join" : "start", server, ms, pid: details?.pid });
    }
    if (!error || state === "connected" || state === "connecting") return;
    // A shared process was stopped on purpose, which is logged where that is asked for.
    if (before === "connected" && error.code === "SERVER_STOPPED") return;
    const reason = clipName(error.message, 1_000);
    if (reason === lastFailure.reason && now - lastFailure.at < REPEAT_MS) return;
    lastFailure = { reason, at: now };
    const event = before === "connected" && state !== "needs-auth" ? "crash" : "failure";
    const stderr = connection.stderr().slice(-MAX_STDERR).toWellFormed() || undefined;
    const hint = stderr ? undefined : error.advice && clipName(error.advice, 2_000);
    journal.note({ event, server, code: error.code, reason, stderr, hint });
  });
}

/** Logs how a server's listing differs from the one before. A first listing is no change. */
export function logChanges(server: string, before: Catalogue, after: Catalogue, journal: Journal): void {
  const instructionsChanged = before.instructions !== after.instructions;
  if (!before.tools || (before.tools === after.tools && !instructionsChanged)) return;
  const { added, changed, removed } = diffTools(before.tools, after.tools);
  if (added.length + changed.length + removed.length === 0 && !instructionsChanged) return;
  journal.note({
    event: "change",
    server,
    added: clipNames(added),
    changed: clipNames(changed),
    removed: clipNames(removed),
    instructionsChanged,
  });
}
