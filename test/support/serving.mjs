// Starting our servers as processes, for tests and benchmarks.
import { setTimeout as sleep } from "node:timers/promises";
import { cliPath } from "./sandbox.mjs";

/** The URL that a started process (`startProcess`) prints on stderr. */
export async function announcedUrl({ child, output }) {
  for (;;) {
    const url = /http:\/\/\S+\/mcp(?=\s)/.exec(output.stderr)?.[0];
    if (url) return url;
    if (child.exitCode !== null) throw new Error(`The server ended: ${output.stderr}`);
    await sleep(10);
  }
}

/** Starts the CLI on a free loopback port, and returns the process with its `url`. */
export async function startOnHttp(box, args, options) {
  const running = box.start([...args, "--transport", "http", "--listen", "127.0.0.1:0"], options);
  return { ...running, url: await announcedUrl(running) };
}

/** How a client starts the CLI on stdio. */
export function onStdio(box, args, env) {
  return { command: process.execPath, args: [cliPath, ...args], cwd: box.cwd, env: { ...box.env, ...env } };
}

/** The text of a `SKILL.md`. */
export function skillText(name, body = `Do ${name}.\n`, more = "") {
  return `---\nname: ${name}\ndescription: About ${name}\n${more}---\n${body}`;
}
