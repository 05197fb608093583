// PowerShell takes a bare `--` out of the line before npm's shim passes it on, so a command must do without it.
import type { Command } from "commander";

/** What each word of a line is to a command. The words after an unknown option are judged as if it took no value. */
export type Role = "operand" | "option" | "value" | "unknown";

/** Lets `place` say where the `--` belongs in a line that has none, if anywhere. */
export function restoreDashes(
  command: Command,
  place: (words: string[], roles: Role[]) => number | undefined,
): void {
  const parse = command.parseOptions.bind(command);
  command.parseOptions = (words) => {
    const at = words.includes("--") ? undefined : place(words, rolesOf(words, command));
    return parse(at === undefined ? words : words.toSpliced(at, 0, "--"));
  };
}

function rolesOf(words: string[], command: Command): Role[] {
  const options = command.createHelp().visibleOptions(command);
  let isValue = false;
  return words.map((word) => {
    if (isValue) {
      isValue = false;
      return "value";
    }
    if (!/^-./.test(word)) return "operand";
    const flag = word.startsWith("--") ? word.replace(/=.*/s, "") : word.slice(0, 2);
    const option = options.find(({ long, short }) => flag === long || flag === short);
    isValue = Boolean(option?.required) && word === flag;
    return option ? "option" : "unknown";
  });
}
