import { spawn } from "node:child_process";
import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, type Host, VERSION, withLock, YardError } from "@mcpyard/core";
import { KEEPER_SOURCE } from "#keeper-source";
import { findKeeper, type KeeperLink, unavailable } from "./find-keeper.js";
import { filesIn, keeperPrefix, sharingFolder } from "./place.js";

const START_MS = 30_000;

/** As `node -` does. Deno would take that for a module, which has no `require`. */
const RUN_STDIN = 'require("node:stream/consumers").text(process.stdin).then((source) => eval(source))';

/** Starts the keeper and exits, so that it descends from no caller: an agent ends all below its servers. */
const GO_BETWEEN = `
const options = { detached: true, windowsHide: true, stdio: ["pipe", "inherit", "ignore"] };
const keeper = require("node:child_process").spawn(process.execPath, ["-e", ${JSON.stringify(RUN_STDIN)}, ...process.argv.slice(-3)], options);
keeper.unref();
process.stdin.pipe(keeper.stdin);`;

/** It outlives its caller, so it keeps none of that one's secrets or Node options. */
const KEPT_VARIABLES = /^(PATH|PATHEXT|COMSPEC|SYSTEMROOT|LD_LIBRARY_PATH)$/i;
/** In such a host, `process.execPath` is the application itself. */
const AS_NODE = { ELECTRON_RUN_AS_NODE: "1", BUN_BE_BUN: "1" };

/** Starts the keeper, unless another caller does so first. Resolves to nothing if it has already ended again. */
export async function startKeeper(host: Host): Promise<KeeperLink | undefined> {
  const [folder, prefix] = [sharingFolder(host), keeperPrefix()];
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
    return await withLock(join(folder, "start"), async () => {
      const running = await findKeeper(folder, VERSION);
      if (running) return running;
      for (const name of filesIn(folder, prefix))
        rmSync(join(folder, name), { recursive: true, force: true });
      const complaint = await launch(folder, [prefix, VERSION, host.app.name]);
      if (complaint) throw new Error(complaint);
      return findKeeper(folder, VERSION);
    });
  } catch (cause) {
    throw cause instanceof YardError ? cause : unavailable(`cannot start: ${errorMessage(cause)}`, cause);
  }
}

/** Resolves once it listens, or to why it does not. Its code comes by a pipe, since a bundled host has no file of it. */
function launch(cwd: string, args: string[]): Promise<string> {
  const kept = Object.entries(process.env).filter(([name]) => KEPT_VARIABLES.test(name));
  const child = spawn(process.execPath, ["-e", GO_BETWEEN, ...args], {
    cwd,
    env: { ...Object.fromEntries(kept), ...AS_NODE },
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });
  let timer: NodeJS.Timeout;
  return new Promise<string>((resolve, reject) => {
    timer = setTimeout(resolve, START_MS, `it did not listen within ${START_MS / 1000} s`);
    child.on("error", reject);
    child.stdin.on("error", () => {}).end(KEEPER_SOURCE);
    child.stdout.once("data", (said) => resolve(`${said}`.trim())).once("close", () => resolve(""));
  }).finally(() => {
    clearTimeout(timer);
    child.stdout.destroy();
  });
}
