// Runs a script with Node for Windows, under Wine: node test/windows/wine.mjs [NODE OPTION…] SCRIPT
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { npmEnv } from "../support/install-tools.mjs";
import { repoRoot } from "../support/sandbox.mjs";
import { loopbackOnly } from "../support/system.mjs";

const LIMIT_SECONDS = 200;
const cache = join(repoRoot, ".cache/windows");
const [nodeFolder, prefix] = [join(cache, "node"), join(cache, "wine")];
const installed = join(prefix, "drive_c/Program Files/nodejs");
const scratch = mkdtempSync(join(tmpdir(), "mcpyard-wine-"));

/** Runs a shell script with loopback alone and none of the user's variables, and ends Wine after it. */
function withWine(script, ...args) {
  const whole = `${script}; status=$?; wineserver -k; exit $status`;
  // One Wine serves a prefix, and it lives in the network namespace of whoever started it.
  // With random addresses, a new process's heap now and then lies where Wine must map a page.
  const [command, words] = loopbackOnly("flock", [cache, "setarch", "-R", "sh", "-c", whole, "sh", ...args]);
  const env = {
    PATH: "/usr/bin:/bin:/usr/sbin",
    HOME: scratch,
    LANG: "C.UTF-8",
    WINEPREFIX: prefix,
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
  };
  return (
    spawnSync(command, words, { cwd: repoRoot, env, stdio: ["ignore", "inherit", "inherit"] }).status ?? 1
  );
}

function install() {
  if (!existsSync(join(nodeFolder, "node.exe"))) {
    const words = [
      "create",
      "-qy",
      "-p",
      nodeFolder,
      "--platform",
      "win-64",
      "-c",
      "conda-forge",
      "nodejs=20",
    ];
    execFileSync("micromamba", words, { env: npmEnv(), stdio: "inherit" });
  }
  if (existsSync(installed)) return;
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(prefix);
  // Node refuses the Windows 7 that Wine is at first.
  if (withWine("wine wineboot -i && wine winecfg -v win10") !== 0)
    throw new Error("Wine could not be set up");
  symlinkSync("../../../node", installed);
}

try {
  install();
  // Node cannot write to a Unix pipe from inside Wine.
  const log = join(scratch, "output");
  const run = `log=$1; shift; timeout ${LIMIT_SECONDS} wine 'C:\\Program Files\\nodejs\\node.exe' "$@" >"$log" 2>&1`;
  process.exitCode = withWine(run, log, ...process.argv.slice(2));
  process.stdout.write(readFileSync(log));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
