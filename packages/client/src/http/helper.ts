import { describeWithheld } from "@mcpyard/config";
import { joinLines, YardError } from "@mcpyard/core";
import { captureShell } from "@mcpyard/core/process";
import * as z from "zod/mini";
import { quoted } from "../errors.js";
import type { Target } from "../session/target.js";
import { ProcessOutput } from "../stdio/output.js";

const LIMITS = { timeoutMs: 10_000, maxBytes: 1024 * 1024 };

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
  const env = { ...resolved.env, MCPYARD_SERVER_NAME: server.name, MCPYARD_SERVER_URL: url };
  const { stdout, failure } = await captureShell(command, {
    ...LIMITS,
    cwd: resolved.cwd,
    env,
    signal,
    onStderr: (chunk) => output.addStderr(chunk),
  });
  if (failure) throw fail(failure);
  try {
    const values = headersSchema.parse(JSON.parse(stdout.trim()));
    const headers = new Headers(Object.entries(values).map(([name, value]) => [name, `${value}`]));
    resolved.redactor.add(...headers.values());
    return headers;
  } catch {
    throw fail("did not print a JSON object of header names and values");
  }
}
