import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { cliPath, isRunning, sandbox } from "@mcpyard/testing";
import { expect, onTestFinished, vi } from "vitest";

/** A shell in a tmux server of its own, in a throwaway home and project, with `mcpyard` on PATH. */
export async function openTerminal(box = sandbox(), { columns = 80, rows = 24 } = {}) {
  box.write("~/bin/mcpyard", `#!/bin/sh\necho $$ > ~/pid\nexec node '${cliPath}' "$@"\n`, { mode: 0o755 });
  const env = {
    ...box.env,
    PATH: `${box.path("~/bin")}:${box.env.PATH}:${process.env.PATH}`,
    PS1: "$ ",
    HISTFILE: "",
  };
  const server = ["-u", "-f", "/dev/null", "-S", join(box.root, "tmux")];
  const tmux = async (...args) =>
    (await promisify(execFile)("tmux", [...server, ...args], { env, cwd: box.cwd })).stdout;
  await tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "bash", "--norc", "--noprofile");
  onTestFinished(async () => {
    await tmux("kill-server").catch(() => {});
    // It writes to its home on the way out, which would keep the sandbox from being removed.
    if (box.exists("~/pid")) await vi.waitUntil(() => !isRunning(terminal.pid()), 20_000);
  });

  const terminal = {
    box,
    tmux,
    /** `-e` keeps the colours, and `-J` joins wrapped lines. */
    screen: (...flags) => tmux("capture-pane", "-p", ...flags),
    shows: (wanted, ...flags) =>
      expect.poll(() => terminal.screen(...flags), { interval: 50 }).toMatch(wanted),
    /** Sends keys by tmux's names for them, such as `Down` and `C-c`, and waits for the screen to match. */
    async press(keys, wanted) {
      await tmux("send-keys", ...keys.split(" "));
      if (wanted) await terminal.shows(wanted);
    },
    /** Runs a command on a cleared screen. The shell prints `exit=CODE` after it. */
    async run(command, wanted) {
      await tmux("send-keys", "-l", `printf '\\033c'; ${command}; echo "exit"=$?\n`);
      if (wanted) await terminal.shows(wanted);
    },
    /** The process of the last `mcpyard` command. */
    pid: () => Number(box.read("~/pid")),
  };
  await terminal.shows("$");
  return terminal;
}

/** A pattern for text in one of the standard colours, in a capture made with `-e`. */
export const coloured = (code, text) => new RegExp(`\x1b\\[${code}m(\x1b\\[\\d+m)*${text}`);
