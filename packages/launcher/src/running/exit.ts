import { constants } from "node:os";
import { errorCode, YardError } from "@mcpyard/core";
import type { Exit } from "@mcpyard/core/process";
import type { LaunchPlan } from "../plan.js";

/** As a shell reports it: 128 and its number for a signal. */
export function exitCodeOf({ code, signal }: Exit): number {
  return code ?? (signal ? 128 + constants.signals[signal] : 1);
}

export function startError({ command, profile }: LaunchPlan, cause: Error): YardError {
  if (errorCode(cause) !== "ENOENT")
    return new YardError("AGENT_FAILED", `${command} could not be started (${cause.message})`, { cause });
  return new YardError("AGENT_MISSING", `The profile "${profile.id}" runs ${command}, which was not found`, {
    cause,
    hint: 'Install it, or give its path as the profile\'s "command".',
  });
}
