import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { cliPath, createSandbox, startProcess } from "@mcpyard/testing/sandbox";
import { loopbackOnly } from "@mcpyard/testing/system";
import { installAgents } from "./install.mjs";
import { configureAgents } from "./offline.mjs";

/** Each agent's arguments for one turn with the prompt on stdin. */
export const HEADLESS = {
  claude: ["-p"],
  codex: ["exec", "--skip-git-repo-check", "-"],
  opencode: ["run", "--title", "test"],
};

const systemProgram = (name) =>
  ["/usr/bin", "/bin"].map((folder) => join(folder, name)).find((path) => existsSync(path));

/** A folder of the few other programs that agents need, so that PATH can lead to no agent but ours. */
function basicPrograms(box) {
  const bin = join(box.root, "bin");
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, "node"));
  symlinkSync(cliPath, join(bin, "mcpyard"));
  for (const name of ["sh", "bash", "env", "git", "ps"]) symlinkSync(systemProgram(name), join(bin, name));
  return bin;
}

/**
 * A sandbox (see `createSandbox`) with the three agents set up for a mock model. All that it starts
 * shares one network namespace, which has only loopback. Call `dispose()` when done.
 */
export async function createLab() {
  const agents = installAgents();
  const box = createSandbox();
  const script = fileURLToPath(new URL("mock-model.mjs", import.meta.url));
  const model = startProcess(...loopbackOnly(process.execPath, [script]), { env: box.env });
  await Promise.race([once(model.child.stdout, "data"), model.done]);
  const port = Number.parseInt(model.output.stdout, 10);
  if (!port) throw new Error(`The mock model did not start: ${model.output.stderr}`);
  const PATH = [agents, basicPrograms(box)].join(delimiter);
  const env = { ...box.env, ...configureAgents(box, port), PATH };
  const started = [];

  /** `[command, args]` that run a program in the namespace. */
  function inside(command, args) {
    const user = process.getuid() === 0 ? [] : ["--user", "--preserve-credentials"];
    return [systemProgram("nsenter"), ["--target", `${model.child.pid}`, ...user, "--net", command, ...args]];
  }

  function startProgram(command, args, options = {}) {
    const all = { cwd: box.cwd, ...options, env: { ...env, ...options.env } };
    started.push(startProcess(...inside(command, args), all));
    return started.at(-1);
  }

  const start = (args, options) => startProgram(process.execPath, [cliPath, ...args], options);
  return {
    ...box,
    env,
    host: { ...box.host, env },
    inside,
    startProgram,
    /** Starts the built CLI. */
    start,
    /** Runs the built CLI to its end. */
    run: (args, options) => start(args, { input: "", ...options }).done,
    /** Runs `claude`, `codex` or `opencode` to its end. `options.input` is the prompt. */
    runAgent: (agent, args, options) =>
      startProgram(join(agents, agent), args, { input: "", ...options }).done,
    /** What the model was asked so far: `{ model, effort, tools, notes, reply }`. A note is any `note:word` in a request. */
    modelRequests: () =>
      model.output.stdout
        .split("\n")
        .slice(1, -1)
        .map((line) => JSON.parse(line)),
    async dispose() {
      for (const { child } of [...started, model]) child.kill("SIGTERM");
      await Promise.all(
        [...started, model].map(({ child }) => child.exitCode ?? child.signalCode ?? once(child, "exit")),
      );
      await box.dispose();
    },
  };
}
