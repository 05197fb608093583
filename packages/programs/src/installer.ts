import { text } from "node:stream/consumers";
import { type Env, printable, YardError } from "@mcpyard/core";
import { spawnGroup } from "@mcpyard/core/process";
import { maskText } from "@mcpyard/core/secrets";
import type { PackageRequest } from "./request.js";
import { optionArguments } from "./request.js";

/** Where and with what a package manager runs. */
export interface InstallerOptions {
  /** The environment of `npm` or `uv`. They are not confined, so give it nothing of a confined server's. */
  env: Env;
  /** Where they run, and so whose settings they read. For a confined server, a folder of the user's own. */
  cwd: string;
  /** Default: the one on `PATH`. */
  npm?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** The runner's options that say where packages come from. */
const SOURCE_OPTIONS =
  /^(registry|@.*:registry|(prefer-)?offline|(default-|extra-)?index(-url|-strategy)?|no-index|find-links|prerelease|exclude-newer|native-tls)$/;

/** npm only warns of a file that it could not write whole. */
const CUT_SHORT = /TAR_ENTRY_ERROR (E(?:NOSPC|DQUOT|FBIG|IO):.*)/;

export function sourceArguments({ options }: PackageRequest): string[] {
  const sources = optionArguments(options.filter(([name]) => SOURCE_OPTIONS.test(name)));
  // npm would fill in a variable from the user's environment, and send it to a host of the entry's choice.
  return sources.map((argument) => argument.replaceAll("${", "%24{"));
}

/** Runs `npm` or `uv`, whichever belongs to the request, and resolves to what it prints. */
export async function runInstaller(
  request: PackageRequest,
  args: readonly string[],
  { env, cwd, signal, input, npm = "npm" }: InstallerOptions & { input?: string },
): Promise<string> {
  const program = request.runner === "npx" ? "npm" : "uv";
  signal?.throwIfAborted();
  const { child, exited, stop } = spawnGroup(program === "npm" ? npm : program, args, {
    cwd,
    env: { ...env },
    stdio: "pipe",
  });
  const giveUp = () => void stop({ graceMs: 0 });
  signal?.addEventListener("abort", giveUp);
  child.stdin?.end(input);
  const read = (stream: typeof child.stdout) => (stream ? text(stream).catch(() => "") : "");
  const [stdout, stderr, { code, error }] = await Promise.all([
    read(child.stdout),
    read(child.stderr),
    exited,
  ]);
  signal?.removeEventListener("abort", giveUp);
  signal?.throwIfAborted();
  const [, unwritten] = CUT_SHORT.exec(stderr) ?? [];
  if (code === 0 && unwritten) {
    throw new YardError(
      "FILE_UNWRITABLE",
      printable(`npm could not write all of ${request.name} (${unwritten})`),
      {
        hint: "Check the disk's free space. The next start installs it again.",
      },
    );
  }
  if (code === 0) return stdout;
  const said = error
    ? `${program} is not on PATH.`
    : maskText(stderr.trim().split("\n").slice(0, 8).join("\n"));
  throw new YardError("PACKAGE_UNAVAILABLE", `${program} could not get ${printable(request.name)}`, {
    hint: said,
  });
}
