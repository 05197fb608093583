/** Where the first word stands that is neither a leading option nor its value. */
function commandIndex(args: readonly string[]): number {
  let index = 0;
  while (args[index]?.startsWith("-")) index += args[index] === "--mcp-config" ? 2 : 1;
  return index;
}

/** What can be told of a command line before its command is loaded. */
export function skimCommandLine(typed: readonly string[]): { args: string[]; command: string | undefined } {
  // Optional, so that `claude mcp add …` from a server's README works with one word changed.
  const args = typed[commandIndex(typed)] === "mcp" ? typed.toSpliced(commandIndex(typed), 1) : [...typed];
  const [first, second] = args.slice(commandIndex(args)).filter((arg) => !arg.startsWith("-"));
  return { args, command: first === "help" ? second : first };
}
