import { errorCode } from "@mcpyard/core";
import { CommanderError } from "commander";
import { createCli } from "./cli.js";
import { skimCommandLine } from "./command-line.js";
import { commandGroups } from "./commands/index.js";
import { finishRefreshesOnSignal } from "./commands/sign-in/finish-refresh.js";
import { createProgram } from "./program.js";
import { reportError } from "./terminal/output.js";
import { tuneZod } from "./tune-zod.js";

/** `call SERVER TOOL --help` asks about that tool, which is what `tools SERVER TOOL` shows. */
function withToolHelp(args: string[]): string[] {
  const isValue = (index: number) => args[index - 1] === "--mcp-config";
  const [command, server, tool] = args.filter((arg, index) => !arg.startsWith("-") && !isValue(index));
  const asksForHelp = !args.includes("--") && args.some((arg) => arg === "--help" || arg === "-h");
  if (command !== "call" || server === undefined || tool === undefined || !asksForHelp) return args;
  const kept = args.filter((arg, index) => /^--((strict-)?mcp-config|json$)/.test(arg) || isValue(index));
  return ["tools", server, tool, ...kept];
}

async function main(typed: string[]): Promise<void> {
  const args = withToolHelp(skimCommandLine(typed).args);
  const isBare = args.every(
    (arg, index) => /^--(strict-)?mcp-config/.test(arg) || args[index - 1] === "--mcp-config",
  );
  if (isBare && args.at(-1) !== "--mcp-config")
    args.push(process.stdin.isTTY && process.stdout.isTTY ? "panel" : "--help");
  tuneZod({ servesPort: args.some((arg) => arg.startsWith("--listen")) });
  const { command } = skimCommandLine(args);
  // Help and "did you mean" need the other commands; running a known one does not.
  const alone = Object.values(commandGroups).some((group) => group.some(({ name }) => name === args[0]));
  const program = await createProgram(createCli(), (name) => name === command, { alone });
  await program.parseAsync(args, { from: "user" });
}

process.stdout.on("error", (error) => {
  // A reader such as `head` has seen enough.
  if (errorCode(error) === "EPIPE") return;
  reportError(error);
  process.exitCode = 1;
});

// Nobody is left to tell, and a server must go on serving.
process.stderr.on("error", () => {});

// All output has left by then, and taking the heap apart would only cost time.
process.once("beforeExit", () => process.exit());

finishRefreshesOnSignal();
main(process.argv.slice(2)).catch((error) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  reportError(error);
  process.exitCode = errorCode(error) === "USAGE" ? 2 : 1;
});
