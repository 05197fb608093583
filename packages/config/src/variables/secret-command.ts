import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Host, inheritedEnv, printable, YardError } from "@mcpyard/core";
import { spawnGroup } from "@mcpyard/core/process";
import { maskText } from "@mcpyard/core/secrets";

/** Long enough for a person to unlock a password manager. */
const TIMEOUT_MS = 60_000;
const MAX_BYTES = 64 * 1024;
const DRAIN_MS = 1_000;

const running = new Map<string, Promise<string>>();

/** What a secret's command prints. Servers that start together share one run, and so one prompt. */
export function runSecretCommand(name: string, command: string, host: Host): Promise<string> {
  const key = JSON.stringify([host.home, name, command]);
  const run = running.get(key) ?? capture(name, command, host).finally(() => running.delete(key));
  running.set(key, run);
  return run;
}

async function capture(name: string, command: string, { home, env }: Host): Promise<string> {
  // In the home folder, where no repository's script can stand in for the user's.
  const { child, exited, stop } = spawnGroup(command, [], {
    shell: true,
    cwd: home,
    env: inheritedEnv(env),
    stdio: ["ignore", "pipe", "pipe"],
  });
  let [printed, complaint, excess] = ["", "", ""];
  function giveUp(reason: string): void {
    excess ||= reason;
    void stop({ graceMs: 0 });
  }
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    if (printed.length + text.length > MAX_BYTES) giveUp("printed more than the limit of 64 KiB");
    else printed += text;
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-1000);
  });
  const closed = once(child, "close").catch(() => {});
  const timer = setTimeout(giveUp, TIMEOUT_MS, `took longer than the limit of ${TIMEOUT_MS / 1000} s`);
  const { code, signal, error } = await exited;
  clearTimeout(timer);
  // A descendant can hold the pipes open.
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();

  const value = printed.replace(/(\r?\n)+$/, "");
  if (code === 0 && value !== "" && !excess) return value;
  const ending = error
    ? `cannot run (${error.code})`
    : signal
      ? `was ended by ${signal}`
      : `exited with code ${code}`;
  const said = maskText(value ? complaint.replaceAll(value, "***") : complaint).trim();
  throw new YardError(
    "SECRET_COMMAND_FAILED",
    `The command of the secret ${name} ${excess || (code === 0 ? "printed nothing" : ending)}`,
    { hint: printable(said.split("\n").at(-1) ?? "") || undefined },
  );
}
