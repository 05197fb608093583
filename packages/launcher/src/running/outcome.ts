import { stripVTControlCharacters } from "node:util";
import type { TurnReport } from "../adapters/adapter.js";
import type { LaunchPlan } from "../plan.js";
import { patternFor } from "../servers/allow.js";
import { MAX_EVENT_BYTES } from "./event-lines.js";

const MAX_ERROR_LENGTH = 4_000;
const MAX_DENIALS = 50;

/** A tool call that the agent was refused. */
export interface Denial {
  tool: string;
  /** How to allow it. */
  hint: string;
}

/** How a turn ended. It succeeded if there is no `error`. */
export interface TurnOutcome {
  exitCode: number;
  answer?: string;
  /** The cause, with secrets masked. */
  error?: string;
  denied?: Denial[];
}

export interface Ending {
  readonly report: TurnReport;
  readonly exitCode: number;
  /** The last of what it wrote there. */
  readonly stderr: string;
  /** Why we stopped it, if we did. */
  readonly stopped: string | undefined;
  readonly skippedLongLine: boolean;
}

/** No one sign is enough: agents exit with 0 after errors, and fail without an event. */
export function outcomeOf(plan: LaunchPlan, ending: Ending): TurnOutcome {
  const { report, exitCode } = ending;
  const cause = ending.stopped ?? report.error ?? silentFailure(plan, ending);
  const denied = [...report.denied].slice(0, MAX_DENIALS).map((tool) => denial(plan, tool));
  const error = cause && plan.redactor.redact(cause.slice(0, 16 * MAX_ERROR_LENGTH));
  return {
    exitCode,
    ...(error ? { error: error.slice(0, MAX_ERROR_LENGTH).toWellFormed() } : { answer: report.answer ?? "" }),
    ...(denied.length > 0 && { denied }),
  };
}

function silentFailure({ adapter }: LaunchPlan, { report, exitCode, stderr, skippedLongLine }: Ending) {
  if (exitCode === 0 && skippedLongLine && report.answer === undefined)
    return `No answer was found, and an event over the limit of ${MAX_EVENT_BYTES / 2 ** 20} MiB was skipped. It is in the transcript`;
  if (exitCode === 0 && report.finished) return undefined;
  const what = exitCode === 0 ? "ended without an answer" : `exited with code ${exitCode}`;
  return `${adapter.command} ${what}\n${stripVTControlCharacters(stderr).trim()}`.trim();
}

function denial({ profile, servers }: LaunchPlan, tool: string): Denial {
  const pattern = patternFor(tool, servers);
  const remedy = pattern
    ? `add "${pattern}" to "allowTools"`
    : 'choose a wider "mode", or allow it in "args",';
  return { tool: pattern ?? tool, hint: `The user can ${remedy} in the profile "${profile.id}".` };
}
