import { formatProblem, type Problem } from "@mcpyard/config";
import type { Logger } from "@mcpyard/core";

/** Logs each as an error. Any of them makes the command fail. */
export function reportProblems(problems: readonly Problem[], { logger }: { logger: Logger }): void {
  for (const problem of problems) logger.error(formatProblem(problem));
  if (problems.length > 0) process.exitCode = 1;
}
