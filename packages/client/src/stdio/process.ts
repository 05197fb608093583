import { describeWithheld, type ResolvedServer, type StdioDefinition } from "@mcpyard/config";
import { joinLines, YardError } from "@mcpyard/core";
import { type Exit, type ProcessGroup, spawnGroup } from "@mcpyard/core/process";
import { quoted } from "../errors.js";
import type { Launch } from "../oversight/launch.js";
import { spawnError } from "./diagnose.js";
import type { ProcessOutput } from "./output.js";
import { Pipes } from "./pipes.js";

/** A running stdio server. It does not need the SDK, so the two can start side by side. */
export class ServerProcess extends Pipes {
  /** Resolves once the server has ended and its output is read. */
  readonly ended: Promise<YardError>;
  /** Set from then on. */
  failure: YardError | undefined;

  constructor(name: string, resolved: ResolvedServer, output: ProcessOutput, launch?: Launch) {
    super(start(name, resolved, output, launch), (chunk) => output.addStderr(chunk));
    this.ended = this.drained.then((exit) => {
      this.failure = endError({ name, resolved, output, launch }, exit);
      return this.failure;
    });
  }
}

function start(name: string, resolved: ResolvedServer, output: ProcessOutput, launch?: Launch): ProcessGroup {
  const { command, args } = resolved.definition as StdioDefinition;
  try {
    return (
      launch?.start((line) => output.addStderr(Buffer.from(`${line}\n`))) ??
      spawnGroup(command, args, { cwd: resolved.cwd, env: resolved.env, stdio: "pipe" })
    );
  } catch (cause) {
    throw spawnError(name, resolved, cause);
  }
}

interface Started {
  name: string;
  resolved: ResolvedServer;
  output: ProcessOutput;
  launch: Launch | undefined;
}

/** Why a server's process has ended. If it failed, its launch is told. */
export function endError({ name, resolved, output, launch }: Started, exit: Exit): YardError {
  if (exit.error || exit.code) launch?.onFailure?.();
  return exit.error ? spawnError(name, resolved, exit.error) : exitError(name, exit, output, resolved);
}

function exitError(
  name: string,
  { code, signal }: Exit,
  output: ProcessOutput,
  resolved: ResolvedServer,
): YardError {
  const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
  const error = new YardError("SERVER_EXITED", `${quoted(name)} ${how}`);
  // Masking is slow, and nobody reads the hint of a server that was stopped on purpose.
  return Object.defineProperty(error, "hint", {
    enumerable: true,
    get: () => joinLines(output.summary(), describeWithheld(resolved)),
  });
}
