import { errorCode } from "@mcpyard/core";
import { CommanderError } from "commander";
import { createCli } from "./cli.js";
import { createProgram } from "./program.js";
import { reportError } from "./terminal/output.js";

/** Where the first word stands that is neither a leading option nor its value. */
function commandIndex(args: readonly string[]): number {
  let index = 0;
  while (args[index]?.startsWith("-")) index += args[index] === "--mcp-config" ? 2 : 1;
  return index;
}

async function main(args: string[]): Promise<void> {
  // Optional, so that `claude mcp add …` from a server's README works with one word changed.
  if (args[commandIndex(args)] === "mcp") args.splice(commandIndex(args), 1);
  if (
    args.every(
      (arg, index) =>
        arg.startsWith("--mcp-config") || arg === "--strict-mcp-config" || args[index - 1] === "--mcp-config",
    )
  ) {
    args.push(process.stdin.isTTY && process.stdout.isTTY ? "panel" : "--help");
  }
  const [first, second] = args.slice(commandIndex(args));
  const program = await createProgram(createCli(), (name) => name === (first === "help" ? second : first));
  await program.parseAsync(args, { from: "user" });
}

process.stdout.on("error", (error) => {
  // A reader such as `head` has seen enough.
  if (errorCode(error) === "EPIPE") return;
  reportError(error);
  process.exitCode = 1;
});

main(process.argv.slice(2)).catch((error) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  reportError(error);
  process.exitCode = errorCode(error) === "USAGE" ? 2 : 1;
});
