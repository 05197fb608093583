import { basename, isAbsolute, resolve } from "node:path";
import type { ResolvedServer, StdioDefinition } from "@mcpyard/config";
import { type ErrorCode, errorCode, errorMessage, statOf, YardError } from "@mcpyard/core";
import { quoted } from "../errors.js";

const PROVIDERS: Record<string, string> = {
  npx: "Node.js",
  node: "Node.js",
  uvx: "uv",
  uv: "uv",
  bunx: "Bun",
};

/** Why a program could not be started. The system says ENOENT for all of the usual mistakes. */
export function spawnError(server: string, resolved: ResolvedServer, cause: unknown): YardError {
  const { cwd, redactor } = resolved;
  const { command, args } = resolved.definition as StdioDefinition;
  const fail = (code: ErrorCode, reason: string, hint?: string) =>
    new YardError(code, `${quoted(server)} cannot start: ${redactor.redact(reason)}`, { hint });
  const shown = quoted(redactor.redact(command));

  if (!statOf(cwd)?.isDirectory())
    return fail("FOLDER_MISSING", `its working folder ${cwd} does not exist`, 'Create it, or change "cwd".');
  const isPath = /[/\\]/.test(command);
  const file = isPath ? statOf(resolve(cwd, command)) : undefined;
  if (errorCode(cause) === "EACCES") {
    return file?.isDirectory()
      ? fail("COMMAND_NOT_RUNNABLE", `${shown} is a folder`, '"command" must name a program.')
      : fail(
          "COMMAND_NOT_RUNNABLE",
          `${shown} is not executable`,
          "Run chmod +x on it, or name its interpreter.",
        );
  }
  if (errorCode(cause) !== "ENOENT") return fail("SERVER_START_FAILED", errorMessage(cause));

  const missing = (reason: string, hint: string) => fail("COMMAND_NOT_FOUND", reason, hint);
  if (process.platform !== "win32" && /^cmd(\.exe)?( \/c .*)?$/i.test(command)) {
    const program =
      args[0]?.toLowerCase() === "/c" && args[1] ? quoted(redactor.redact(args[1])) : "the program";
    return missing(
      '"cmd /c" works only on Windows',
      `Make ${program} the "command". Its shim is found on Windows too.`,
    );
  }
  if (file) return missing(`${shown} names an interpreter that does not exist`, 'Check its "#!" line.');
  const [first = "", ...rest] = command.trim().split(/\s+/);
  if (rest.length > 0 && (!/[/\\]/.test(first) || statOf(resolve(cwd, first))?.isFile())) {
    return missing(
      `${shown} is a command with its arguments in one string`,
      `Set "command" to ${quoted(redactor.redact(first))}, and put each other word in "args".`,
    );
  }
  if (isAbsolute(command)) return missing(`${shown} does not exist`, 'Install it, or correct "command".');
  if (isPath) return missing(`${shown} does not exist`, `A relative path starts from ${cwd}.`);
  const provider = Object.entries(PROVIDERS).find(([name]) => name === basename(command))?.[1];
  return missing(
    `${shown} is not on PATH`,
    `Install ${provider ?? "it"}, or give its full path as "command".`,
  );
}
