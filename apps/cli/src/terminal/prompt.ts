import { Writable } from "node:stream";
import { printable, YardError } from "@mcpyard/core";

/** Whether a person is there to see a question and answer it. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks for one line on the terminal. A `secret` answer is not echoed. */
export async function ask(question: string, { secret = false } = {}): Promise<string> {
  const prompt = `${printable(question)} `;
  const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  // Loaded here, since most commands that could ask do not.
  const { createInterface } = process.getBuiltinModule("node:readline/promises");
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  if (secret) process.stderr.write(prompt);
  let answer: string | undefined;
  try {
    answer = await new Promise<string>((resolve, reject) => {
      lines.once("close", () => reject(new YardError("CANCELLED", "Cancelled")));
      lines.question(prompt).then(resolve, () => lines.close());
    });
    return answer;
  } finally {
    lines.close();
    // Only an echoed Enter has ended the line.
    if (secret || answer === undefined) process.stderr.write("\n");
  }
}

/** Only a typed yes counts. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N]`)).trim());
}
