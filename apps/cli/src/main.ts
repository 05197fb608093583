import { errorCode } from "@mcpyard/core";
import { CommanderError } from "commander";
import { createCli } from "./cli.js";
import { skimCommandLine } from "./command-line.js";
import { commandGroups } from "./commands/index.js";
import { finishRefreshesOnSignal } from "./commands/sign-in/finish-refresh.js";
import { createProgram } from "./program.js";
import { reportError } from "./terminal/output.js";
import { tuneZod } from "./tune-zod.js";

async function main(typed: string[]): Promise<void> {
  const { args } = skimCommandLine(typed);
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

finishRefreshesOnSignal();
main(process.argv.slice(2)).catch((error) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  reportError(error);
  process.exitCode = errorCode(error) === "USAGE" ? 2 : 1;
});
