import { formatProblem, type Problem } from "@mcpyard/config";
import type { ServerList } from "@mcpyard/trust";
import type { Finding } from "../report.js";

/** Faults of whole files, and of the settings in them. */
export function checkFiles(list: ServerList, settingProblems: readonly Problem[]): Finding[] {
  const fixOf = ({ source }: Problem) =>
    list.stateFiles.includes(source)
      ? "Put the file right, or move it away and make your choices again."
      : "Correct the file. A file that cannot be read is left as it is.";
  // A file that does not parse is at fault for its servers and its settings alike.
  const known = new Set(list.problems.map(formatProblem));
  return [
    ...list.problems.map((problem) => findingOf("file-problem", problem, fixOf(problem))),
    ...settingProblems
      .filter((problem) => !known.has(formatProblem(problem)))
      .map((problem) => findingOf("setting-problem", problem, "Correct the setting, or remove it.")),
  ];
}

export function findingOf(kind: Finding["kind"], problem: Problem, fix: string): Finding {
  const { severity, source, line, message } = problem;
  return { kind, severity, source, line, message, fix };
}
