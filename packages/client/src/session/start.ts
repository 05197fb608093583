import { setMaxListeners } from "node:events";
import { describeWithheld } from "@mcpyard/config";
import { joinLines, YardError } from "@mcpyard/core";
import { quoted } from "../errors.js";
import { despiteStalls } from "../retry.js";
import type { Sharing } from "../sharing/sharing.js";
import { ServerProcess } from "../stdio/process.js";
import type { Session, SessionHooks } from "./session.js";
import type { Target } from "./target.js";

interface StartOptions {
  skipProbe: boolean;
  sharing: Sharing | undefined;
  hooks: SessionHooks;
  /** Aborts the target's signal. */
  giveUp(error: YardError): void;
}

/** Starts a server within the time limit. */
export async function startSession(
  given: Omit<Target, "startProgram">,
  { skipProbe, sharing, hooks, giveUp }: StartOptions,
): Promise<Session> {
  const { server, resolved, settings, output, signal, launch } = given;
  const startProgram = () =>
    sharing?.attach(given) ?? new ServerProcess(server.name, resolved, output, launch);
  const target = { ...given, startProgram };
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
    if (process) {
      const open = (skip: boolean) => Session.open(target, process, skip, hooks);
      return await (sharing ? sharing.open(open, skipProbe, signal) : open(skipProbe));
    }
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
