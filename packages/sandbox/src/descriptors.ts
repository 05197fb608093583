import { openSync, readdirSync, readFileSync } from "node:fs";
import { quietly } from "@mcpyard/core";

const CLOSES_ON_EXEC = 0o2000000;

type Stream = "pipe" | "ipc" | "ignore" | number;

let known: { inherited: number[]; nothing: number | undefined } | undefined;

/**
 * A child's streams, with `/dev/null` in the place of each file that our own parent left open. Node would pass
 * those on, and each is a way out of a sandbox.
 */
export function withoutInherited(streams: Stream[]): Stream[] {
  if (!known) {
    const inherited = readdirSync("/proc/self/fd").map(Number).filter(survivesExec);
    known = { inherited, nothing: inherited.length > 0 ? openSync("/dev/null", "r") : undefined };
  }
  const { inherited, nothing } = known;
  const length = Math.max(streams.length, ...inherited.map((descriptor) => descriptor + 1));
  return Array.from(
    { length },
    (_, at) => streams[at] ?? (inherited.includes(at) ? (nothing as number) : "ignore"),
  );
}

function survivesExec(descriptor: number): boolean {
  const flags = quietly(
    () => /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, "utf8"))?.[1],
  );
  return descriptor > 2 && flags !== undefined && (Number.parseInt(flags, 8) & CLOSES_ON_EXEC) === 0;
}
