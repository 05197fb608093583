import { once } from "node:events";
import { describeWithheld } from "@mcpyard/config";
import { joinLines, untilAborted, YardError } from "@mcpyard/core";
import { spawnGroup } from "@mcpyard/core/process";
import * as z from "zod/mini";
import { quoted } from "../errors.js";
import type { Target } from "../session/target.js";
import { ProcessOutput } from "../stdio/output.js";
import { atMost } from "../wait.js";

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 1024 * 1024;

const headersSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

/** Runs a `headersHelper` in a shell. What it prints is secret, so no error quotes that. */
export async function runHeadersHelper(
  command: string,
  url: string,
  target: Pick<Target, "server" | "resolved" | "signal">,
): Promise<Headers> {
  const { server, resolved, signal } = target;
  const output = new ProcessOutput(resolved.redactor);
  const fail = (reason: string) =>
    new YardError("HELPER_FAILED", `The headersHelper of ${quoted(server.name)} ${reason}`, {
      hint: joinLines(
        output.summary() ?? 'It must print a JSON object, such as {"Authorization": "Bearer …"}.',
        describeWithheld(resolved),
      ),
    });
  signal.throwIfAborted();
  const env = { ...resolved.env, MCPYARD_SERVER_NAME: server.name, MCPYARD_SERVER_URL: url };
  const { child, exited, stop } = spawnGroup(command, [], {
    shell: true,
    cwd: resolved.cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const printed: Buffer[] = [];
  let size = 0;
  child.stderr?.on("data", (chunk: Buffer) => output.addStderr(chunk));
  child.stdout?.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_OUTPUT_BYTES) printed.push(chunk);
    else void stop({ graceMs: 0 });
  });
  await atMost(TIMEOUT_MS, untilAborted(once(child, "close"), signal));
  const timedOut = child.pid !== undefined && child.exitCode === null && child.signalCode === null;
  await stop({ graceMs: 0 });
  child.stdout?.destroy();
  child.stderr?.destroy();
  signal.throwIfAborted();

  const { code, signal: killedBy, error } = await exited;
  if (size > MAX_OUTPUT_BYTES) throw fail("printed more than the limit of 1 MiB");
  if (timedOut) throw fail(`took longer than the limit of ${TIMEOUT_MS / 1000} s`);
  if (error) throw fail(`cannot run in ${resolved.cwd} (${error.code})`);
  if (code !== 0) throw fail(killedBy ? `was ended by ${killedBy}` : `exited with code ${code}`);
  try {
    const values = headersSchema.parse(JSON.parse(Buffer.concat(printed).toString().trim()));
    const headers = new Headers(Object.entries(values).map(([name, value]) => [name, `${value}`]));
    resolved.redactor.add(...headers.values());
    return headers;
  } catch {
    throw fail("did not print a JSON object of header names and values");
  }
}
