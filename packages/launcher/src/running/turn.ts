import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { finished } from "node:stream/promises";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "@mcpyard/core";
import { spawnGroup } from "@mcpyard/core/process";
import type { TurnReport } from "../adapters/adapter.js";
import { invocationOf } from "../invocation.js";
import type { HostedLaunch, LaunchPlan } from "../plan.js";
import { eventLines } from "./event-lines.js";
import { exitCodeOf, startError } from "./exit.js";
import { writeFiles } from "./folders.js";
import { outcomeOf, type TurnOutcome } from "./outcome.js";

const STDERR_TAIL = 3_000;
const KILL_AFTER_MS = 2_000;

/** How long output may still come after the exit. Only a process left behind holds it open that long. */
const DRAIN_MS = 100;

/** A turn's prompt and session, and who hears its output. */
export interface TurnOptions {
  prompt: string;
  /** The `conversation` of an earlier turn. */
  resume?: string;
  /** Instead of the plan's. */
  mode?: string;
  /** `hostServers` of `@mcpyard/launcher/hosting`. Without it, each of our servers is a process of its own. */
  hostServers?: ((plan: LaunchPlan) => Promise<HostedLaunch>) | undefined;
  /** Gets the agent's stdout as it comes, once `report` reflects it. If it throws, the turn fails. */
  onOutput?(chunk: Buffer): void;
}

/** One prompt that an agent is working on. */
export interface Turn {
  /** Fills as events come. */
  readonly report: Readonly<TurnReport>;
  readonly warnings: readonly string[];
  /** Never rejects. */
  readonly done: Promise<TurnOutcome>;
  /** Ends the agent and all that it started. `reason` becomes the outcome's `error`. */
  stop(reason: string): Promise<void>;
}

/** Runs one headless turn of a plan's agent. Rejects with `AGENT_MISSING` or `AGENT_FAILED`. */
export async function startTurn(plan: LaunchPlan, options: TurnOptions): Promise<Turn> {
  const { mode = plan.profile.mode, hostServers } = options;
  const inMode = mode === undefined || mode === plan.profile.mode ? plan : await plan.withMode(mode);
  const hosted = (await hostServers?.(inMode)) ?? { plan: inMode, close: async () => {} };
  try {
    return await runTurn(hosted, options);
  } catch (error) {
    await hosted.close();
    throw error;
  }
}

async function runTurn(
  { plan, close }: HostedLaunch,
  { prompt, resume, onOutput }: TurnOptions,
): Promise<Turn> {
  const invocation = invocationOf(plan, { turn: { resume } });
  const { args, env, warnings } = invocation;
  const removeFiles = writeFiles(plan.folder, invocation);
  const group = spawnGroup(plan.command, args, {
    cwd: plan.cwd,
    env: { ...plan.env, ...env },
    endDaemons: true,
  });
  if (group.child.pid === undefined) {
    removeFiles();
    throw startError(plan, (await group.exited).error as Error);
  }
  const { stdin, stdout, stderr } = group.child as ChildProcessWithoutNullStreams;
  stdin.end(prompt);

  let stopped: string | undefined;
  function stop(reason: string): Promise<void> {
    stopped ??= reason;
    return group.stop({ graceMs: 0, killAfterMs: KILL_AFTER_MS });
  }

  const report: TurnReport = { finished: false, denied: new Set() };
  let skippedLongLine = false;
  function onEvent(event: Record<string, unknown>): void {
    plan.adapter.readEvent(event, report);
    if (resume && (report.conversation ?? resume) !== resume)
      void stop(`${plan.adapter.command} began a new conversation instead of continuing ${resume}`);
  }
  const lines = eventLines(onEvent, () => {
    skippedLongLine = true;
  });
  function guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      void stop(`The agent's output could not be recorded: ${errorMessage(error)}`);
    }
  }
  stdout.on("data", (chunk: Buffer) =>
    guarded(() => {
      lines.push(chunk);
      onOutput?.(chunk);
    }),
  );
  let stderrTail = "";
  stderr.setEncoding("utf8").on("data", (text: string) => {
    stderrTail += text;
    // Cut at a space, since the end of a secret would no longer be recognised.
    if (stderrTail.length > STDERR_TAIL) stderrTail = stderrTail.slice(-STDERR_TAIL).replace(/^\S*/, "");
  });
  const drained = Promise.allSettled([finished(stdout), finished(stderr)]);

  const done = group.exited.then(async (exit) => {
    // After the timer, one more round of reads, in case the event loop was held up.
    await Promise.race([drained, sleep(DRAIN_MS).then(() => setImmediate())]);
    stdout.destroy();
    stderr.destroy();
    guarded(() => lines.flush());
    guarded(removeFiles);
    await close();

    return outcomeOf(plan, {
      report,
      exitCode: exitCodeOf(exit),
      stderr: stderrTail,
      stopped,
      skippedLongLine,
    });
  });
  return { report, warnings, done, stop: async (reason) => void (await Promise.all([stop(reason), done])) };
}
