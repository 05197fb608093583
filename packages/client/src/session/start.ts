import { setMaxListeners } from "node:events";
import { describeWithheld } from "@mcpyard/config";
import { joinLines, YardError } from "@mcpyard/core";
import { quoted } from "../errors.js";
import { despiteStalls } from "../retry.js";
import { ServerProcess } from "../stdio/process.js";
import type { Session, SessionHooks } from "./session.js";
import type { Target } from "./target.js";

/** Starts a server within the time limit. `giveUp` aborts the target's signal. */
export async function startSession(
  given: Omit<Target, "startProgram">,
  { skipProbe, hooks, giveUp }: { skipProbe: boolean; hooks: SessionHooks; giveUp(error: YardError): void },
): Promise<Session> {
  const { server, resolved, settings, output, signal, launch } = given;
  const target = { ...given, startProgram: () => new ServerProcess(server.name, resolved, output, launch) };
  signal.throwIfAborted();
  // The process comes first, so that it boots while the SDK loads.
  const isStdio = resolved.definition.type === "stdio";
  const process = isStdio ? target.startProgram() : undefined;
  const timer = setTimeout(() => {
    const message = `${quoted(server.name)} did not start within ${settings.startTimeoutMs / 1000} s`;
    const hint = joinLines(
      output.summary(),
      isStdio ? describeWithheld(resolved) : undefined,
      "A first start may be installing it.",
    );
    giveUp(
      new YardError("START_TIMEOUT", message, {
        hint,
        remedy: { action: "set", option: "startTimeoutMs", goal: "allow more time" },
      }),
    );
  }, settings.startTimeoutMs);
  try {
    const { Session } = await import("./session.js");
    if (process) return await Session.open(target, process, skipProbe, hooks);
    return await despiteStalls(async (lost) => {
      const own = AbortSignal.any([signal, lost]);
      setMaxListeners(0, own);
      const session = await Session.open({ ...target, signal: own }, undefined, skipProbe, hooks);
      if (lost.aborted) await session.close();
      return session;
    });
  } finally {
    clearTimeout(timer);
  }
}
