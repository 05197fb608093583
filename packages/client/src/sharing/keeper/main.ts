// The keeper's program. It runs in the sharing folder, and says on stdout that it listens, or why not.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { errorMessage, quietly } from "@mcpyard/core";
import type { PipeRecord } from "../place.js";
import { IDLE_MS } from "../protocol.js";
import { Keeper } from "./keeper.js";

const CHECK_MS = 1_000;
const STALLED_MS = 15_000;

async function main([prefix = "", version = "", app = ""]: string[]): Promise<void> {
  process.title = `${app}-keeper`;
  // Relative, because a socket's address can be only about a hundred bytes long.
  const name = `${prefix}${process.pid}`;
  const file = resolve(name);
  const record: PipeRecord | undefined =
    process.platform === "win32"
      ? { pipe: `\\\\.\\pipe\\${app}-${randomUUID()}`, pass: randomUUID(), proof: randomUUID() }
      : undefined;
  const server = createServer((socket) => keeper.accept(socket));
  await once(server.listen(record?.pipe ?? name), "listening");
  // Windows cannot delete a folder that a process is in.
  process.chdir("/");
  // It fails to accept when it is out of descriptors, and its servers must outlast that.
  server.on("error", () => {});
  // Once its file has gone, nobody can reach it or its servers.
  const check = setInterval(
    () => existsSync(file) || keeper.retire("was stopped: its socket has gone"),
    CHECK_MS,
  );
  function close(): void {
    clearInterval(check);
    server.close();
    quietly(() => rmSync(file, { force: true }));
  }
  const keeper = new Keeper({
    version,
    pass: record?.pass,
    proof: record?.proof ?? "",
    idleMs: IDLE_MS,
    stalledMs: STALLED_MS,
    onRetired: close,
  });
  try {
    if (record) writeFileSync(file, JSON.stringify(record));
    else chmodSync(file, 0o600);
  } catch (error) {
    close();
    throw error;
  }
}

main(process.argv.slice(-3))
  .then(() => "", errorMessage)
  .then((complaint) => quietly(() => writeSync(1, `${complaint}\n`)));
