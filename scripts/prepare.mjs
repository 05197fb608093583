// npm runs this after an install in the checkout, before packing, and when installing from git.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const { env } = process;

// `npm install -g git+…` leaks --global into the install inside its clone, with two effects.
// First, the clone gets no dependencies.
if (!existsSync(join(root, "node_modules/rolldown"))) {
  execSync("npm ci --global=false --location=project --include=dev --ignore-scripts", {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
}
await import("./bundle-cli.mjs");

// Second, the global folder is left as a link to the clone, which npm then unpacks into and deletes.
// A link to a checkout, from `npm install -g .`, is meant and stays.
const isNpmsClone = basename(root).startsWith("git-clone");
if (env.npm_config_global === "true" && isNpmsClone && !env._PACOTE_NO_PREPARE_) {
  const modules = process.platform === "win32" ? "node_modules" : "lib/node_modules";
  const installed = join(env.npm_config_global_prefix, modules, "mcpyard");
  if (lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(installed) === root) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
