import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { errorCode, errorMessage, quietly, YardError } from "@mcpyard/core";
import { atMost } from "../wait.js";
import { Link } from "./link.js";
import { filesIn, keeperPrefix, type PipeRecord } from "./place.js";
import { type Order, PROTOCOL, type Report } from "./protocol.js";

export type KeeperLink = Link<Order, Report>;

/** A keeper that is silent for this long is taken for frozen. One that makes way needs about three seconds. */
const PATIENCE_MS = 8_000;
/** The least that any system allows in a socket's address. */
const MAX_ADDRESS_BYTES = 103;
const NOBODY_THERE = new Set<unknown>(["ENOENT", "ECONNREFUSED", "ECONNRESET", "ENOTSOCK"]);

/** The running keeper, if there is one. With `version`, an older one is told to go, and has gone on return. */
export async function findKeeper(folder: string, version?: string): Promise<KeeperLink | undefined> {
  const prefix = keeperPrefix();
  for (const name of filesIn(folder, prefix)) {
    const pid = Number(name.slice(prefix.length));
    const reached = await reach(join(folder, name)).catch((cause) => {
      if (NOBODY_THERE.has(errorCode(cause))) return undefined;
      // Whoever has taken a dead keeper's pipe must not keep a new one from starting.
      if (process.platform === "win32" && !quietly(() => process.kill(pid, 0))) return undefined;
      throw unavailable(`cannot be reached: ${errorMessage(cause)}`, cause);
    });
    if (!reached) continue;
    // The keeper bounds the lines of its servers.
    const link: KeeperLink = new Link(reached.socket, Number.POSITIVE_INFINITY);
    let answer: Report | undefined;
    const answered = link
      .ask({ type: "hello", protocol: PROTOCOL, version, pass: reached.pass })
      .then((report) => {
        answer = report;
      });
    await atMost(PATIENCE_MS, answered);
    // It may be this process that was held up.
    if (!answer) await nextTurn();
    if (answer?.type === "welcome" && answer.proof === reached.proof) return link;
    // Only a socket shows that the process of that id is still the one that made it.
    if (!answer && link.isOpen && process.platform !== "win32" && pid > 0)
      quietly(() => process.kill(pid, "SIGKILL"));
    link.close();
  }
  return undefined;
}

export function unavailable(what: string, cause?: unknown): YardError {
  return new YardError("SHARING_UNAVAILABLE", `The background process for shared servers ${what}`, { cause });
}

async function reach(file: string): Promise<{ socket: Socket; pass?: string; proof: string } | undefined> {
  if (process.platform === "win32") {
    const record: Partial<PipeRecord> | undefined = quietly(() => JSON.parse(readFileSync(file, "utf8")));
    return record?.pipe && record.proof
      ? { socket: await dial(record.pipe), pass: record.pass, proof: record.proof }
      : undefined;
  }
  if (Buffer.byteLength(file) <= MAX_ADDRESS_BYTES) return { socket: await dial(file), proof: "" };
  // Not the user's own temporary folder, whose path may be as long.
  const short = mkdtempSync("/tmp/shared-");
  try {
    symlinkSync(file, join(short, "socket"));
    return { socket: await dial(join(short, "socket")), proof: "" };
  } finally {
    rmSync(short, { recursive: true, force: true });
  }
}

async function dial(path: string): Promise<Socket> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(20)) {
    const socket = connect({ path });
    try {
      await once(socket, "connect");
      return socket;
    } catch (error) {
      // Its queue of new connections is full.
      if (errorCode(error) !== "EAGAIN" || Date.now() > deadline) throw error;
    }
  }
}
