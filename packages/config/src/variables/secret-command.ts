import { type Host, inheritedEnv, printable, YardError } from "@mcpyard/core";
import { captureShell } from "@mcpyard/core/process";
import { maskText } from "@mcpyard/core/secrets";

/** Long enough for a person to unlock a password manager. */
const TIMEOUT_MS = 60_000;
const MAX_BYTES = 64 * 1024;

const running = new Map<string, Promise<string>>();

/** What a secret's command prints. Servers that start together share one run, and so one prompt. */
export function runSecretCommand(name: string, command: string, host: Host): Promise<string> {
  const key = JSON.stringify([host.home, name, command]);
  const run = running.get(key) ?? secretFrom(name, command, host).finally(() => running.delete(key));
  running.set(key, run);
  return run;
}

async function secretFrom(name: string, command: string, { home, env }: Host): Promise<string> {
  let stderr = Buffer.alloc(0);
  const { stdout, failure } = await captureShell(command, {
    timeoutMs: TIMEOUT_MS,
    maxBytes: MAX_BYTES,
    // In the home folder, where no repository's script can stand in for the user's.
    cwd: home,
    env: inheritedEnv(env),
    onStderr(chunk) {
      stderr = Buffer.concat([stderr, chunk]).subarray(-1000);
    },
  });
  const value = stdout.replace(/(\r?\n)+$/, "");
  if (value !== "" && !failure) return value;
  const complaint = stderr.toString();
  const said = maskText(value ? complaint.replaceAll(value, "***") : complaint).trim();
  throw new YardError(
    "SECRET_COMMAND_FAILED",
    `The command of the secret ${name} ${failure ?? "printed nothing"}`,
    { hint: printable(said.split("\n").at(-1) ?? "") || undefined },
  );
}
