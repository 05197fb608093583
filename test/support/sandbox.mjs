import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const repoRoot = fileURLToPath(new URL("../..", import.meta.url));
export const cliPath = join(repoRoot, "dist/mcpyard.cjs");

/** An environment with nothing of the user's in it. */
export function cleanEnv(home) {
  return {
    HOME: home,
    PATH: [dirname(process.execPath), "/usr/bin", "/bin", "/usr/sbin"].join(delimiter),
    LANG: "C.UTF-8",
    MCPYARD_CREDENTIAL_STORE: "file",
    // In a new home, compiling would be a third of each command.
    ...(process.env.VITEST && { MCPYARD_CODE_CACHE_DIR: join(repoRoot, ".cache/compiled") }),
  };
}

/** Starts a program. `output` fills as it runs, and `done` resolves to it with the exit `code`. */
export function startProcess(command, args, { input, ...options } = {}) {
  const child = spawn(command, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  const done = new Promise((finish, fail) => {
    child.on("error", fail).on("close", (code, signal) => finish({ ...output, code, signal }));
  });
  return { child, output, done };
}

/** A throwaway home and repository. Call `dispose()` when done; tests use `sandbox()`, which does. */
export function createSandbox() {
  const started = [];
  const box = boxIn(realpathSync(mkdtempSync(join(tmpdir(), "mcpyard-"))), cleanEnv, started);
  async function dispose() {
    for (const { child } of started) child.kill("SIGKILL");
    await Promise.all(started.map(({ child }) => child.exitCode ?? child.signalCode ?? once(child, "exit")));
    rmSync(box.root, { recursive: true, force: true, maxRetries: 5 });
  }
  return { ...box, dispose };
}

/** Makes a home and a repository in `root`. Each command that is started there is added to `started`. */
export function boxIn(root, envOf, started) {
  const home = join(root, "home");
  const cwd = join(root, "project");
  mkdirSync(home);
  mkdirSync(join(cwd, ".git"), { recursive: true });
  const env = envOf(home);
  const path = (name) => resolve(cwd, name.replace(/^~/, home));

  /** Starts the built CLI. `options.env` adds to the clean environment. */
  function start(args, options = {}) {
    const running = startProcess(process.execPath, [cliPath, ...args], {
      cwd,
      ...options,
      env: { ...env, ...options.env },
    });
    started.push(running);
    return running;
  }

  return {
    root,
    home,
    cwd,
    env,
    /** The options that the libraries take. */
    host: { cwd, home, env },
    userConfig: join(home, ".config/mcpyard/config.json"),
    /** A name is relative to the project, or starts with `~`. */
    path,
    exists: (name) => existsSync(path(name)),
    read: (name) => readFileSync(path(name), "utf8"),
    /** Writes text, bytes or a JSON value, and returns the file's path. */
    write(name, content, options) {
      mkdirSync(dirname(path(name)), { recursive: true });
      const isRaw = typeof content === "string" || content instanceof Uint8Array;
      writeFileSync(path(name), isRaw ? content : `${JSON.stringify(content, null, 2)}\n`, options);
      return path(name);
    },
    start,
    /** Runs the built CLI to its end: `{ stdout, stderr, code }`. */
    run: (args, options) => start(args, { input: "", ...options }).done,
  };
}
