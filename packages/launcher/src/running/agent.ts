import type { ChildProcess, StdioOptions } from "node:child_process";
import { isatty } from "node:tty";
import { type HostOptions, mergeEnv } from "@mcpyard/core";
import { type Exit, installedFirst, spawnGroup } from "@mcpyard/core/process";
import spawn from "cross-spawn";
import { invocationOf } from "../invocation.js";
import type { LaunchPlan } from "../plan.js";
import { exitCodeOf, startError } from "./exit.js";
import { writeFiles } from "./folders.js";

/** How an agent's process is attached. */
export interface AgentOptions extends Pick<HostOptions, "logger"> {
  /** Default: `"inherit"`. */
  stdio?: StdioOptions;
}

/** An agent's process, and how it ends. */
export interface RunningAgent {
  readonly child: ChildProcess;
  /** Whether it shares this process's terminal, and so gets Ctrl-C by itself. If not, it ends with this process. */
  readonly sharesTerminal: boolean;
  /** Rejects with `AGENT_MISSING` or `AGENT_FAILED` if it could not start. */
  readonly exited: Promise<{ exitCode: number; signal: NodeJS.Signals | null }>;
}

/** Starts a plan's agent for a person to use. The plan's warnings go to `logger`. */
export function startAgent(plan: LaunchPlan, { stdio = "inherit", logger }: AgentOptions = {}): RunningAgent {
  const invocation = invocationOf(plan);
  const { args, env, warnings } = invocation;
  for (const warning of warnings) logger?.warn(warning);
  const removeFiles = writeFiles(plan.folder, invocation);
  const options = { cwd: plan.cwd, env: mergeEnv(plan.env, env), stdio };
  // A group of its own would cost the agent the terminal.
  const sharesTerminal = stdio === "inherit" && [0, 1, 2].some((descriptor) => isatty(descriptor));
  const { child, exited } = sharesTerminal
    ? watch(spawn(installedFirst(plan.command, options.env), args, options))
    : spawnGroup(plan.command, args, options);
  return {
    child,
    sharesTerminal,
    exited: exited.then((exit) => {
      removeFiles();
      if (exit.error) throw startError(plan, exit.error);
      return { exitCode: exitCodeOf(exit), signal: exit.signal };
    }),
  };
}

function watch(child: ChildProcess) {
  const exited = new Promise<Exit>((resolve) => {
    child.on("error", (error) => resolve({ code: null, signal: null, error }));
    child.on("exit", (code, signal) => resolve({ code, signal }));
  });
  return { child, exited };
}
