// An agent that prints Claude Code's events and does what its prompt says. See `scripted.mjs`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const prompt = await text(process.stdin);
const resumed = process.argv.find((arg) => arg.startsWith("--resume="))?.slice("--resume=".length);
const script = JSON.parse(prompt.split("\n\n").at(-1));
const write = async (data) => process.stdout.write(data) || once(process.stdout, "drain");
const emit = (event) => write(`${JSON.stringify(event)}\n`);

const STEPS = {
  init: (id) => emit({ type: "system", subtype: "init", session_id: id || resumed || `c-${process.pid}` }),
  answer: (result) => emit({ type: "result", is_error: false, result }),
  fail: (result) => emit({ type: "result", subtype: "success", is_error: true, result }),
  emit,
  write: (data) => write(Array.isArray(data) ? Buffer.from(data) : data),
  async repeat([data, times]) {
    const bytes = Buffer.from(data);
    for (let done = 0; done < times; done++) await write(bytes);
  },
  stderr: (data) => process.stderr.write(data),
  describe: () =>
    STEPS.answer(
      JSON.stringify({ prompt, resumed, args: process.argv.slice(2), cwd: process.cwd(), env: process.env }),
    ),
  clock: () => STEPS.answer(`${performance.timeOrigin + performance.now()}`),
  exit: (code) => process.stdout.write("", () => process.exit(code)),
  stubborn: () => process.on("SIGTERM", () => {}),
  /** Starts a child in its group, one outside and an orphan outside, all deaf to SIGTERM, and saves all four ids. */
  async family(file) {
    const start = (detached) =>
      spawn("/bin/sh", ["-c", "trap '' TERM; echo; exec sleep 600"], {
        detached,
        stdio: ["ignore", "pipe", 2],
      });
    const children = [start(false), start(true)];
    await Promise.all(children.map((child) => once(child.stdout, "data")));
    const shell = spawn("/bin/sh", ["-c", "trap '' TERM; sleep 600 >/dev/null 2>&1 & echo $!"], {
      detached: true,
    });
    const [orphan] = await Promise.all([text(shell.stdout), once(shell, "exit")]);
    writeFileSync(
      `${file}.draft`,
      JSON.stringify([process.pid, ...children.map(({ pid }) => pid), Number(orphan)]),
    );
    renameSync(`${file}.draft`, file);
  },
  touch: (file) => writeFileSync(file, ""),
  async waitFor(file) {
    while (!existsSync(file)) await sleep(10);
  },
  hang: () => sleep(600_000),
};

for (const step of script) {
  const [name, value] = typeof step === "string" ? [step] : Object.entries(step)[0];
  await STEPS[name](value);
}
