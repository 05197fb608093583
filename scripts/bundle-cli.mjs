// Bundles the CLI from the workspaces' sources: node scripts/bundle-cli.mjs [--without-http] [--out DIR]
import { createHash } from "node:crypto";
import { chmodSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "rolldown";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values: flags } = parseArgs({
  options: {
    "without-http": { type: "boolean", default: false },
    "no-minify": { type: "boolean", default: false },
    out: { type: "string", default: join(root, "dist") },
  },
});
const out = resolve(flags.out);

// CommonJS, because Node starts it sooner than ESM and V8's code cache can be applied to it.
function bundle(input, dir, define) {
  return build({
    cwd: root,
    input,
    platform: "node",
    external: ["@napi-rs/keyring"],
    resolve: { conditionNames: ["@mcpyard/source", "node", "import"], mainFields: ["module", "main"] },
    transform: { define, target: "node20.19" },
    output: {
      dir,
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      dynamicImportInCjs: false,
      minify: !flags["no-minify"],
    },
  });
}

rmSync(join(out, "chunks"), { recursive: true, force: true });
const { output } = await bundle("apps/cli/src/main.ts", join(out, "chunks"), {
  BUILD_WITH_HTTP: String(!flags["without-http"]),
});
const buildId = output
  .reduce((hash, chunk) => hash.update(chunk.code ?? ""), createHash("sha256"))
  .digest("hex");
await bundle("apps/cli/src/launch/mcpyard.ts", out, { BUILD_ID: JSON.stringify(buildId.slice(0, 16)) });
chmodSync(join(out, "mcpyard.cjs"), 0o755);
