// Bundles the CLI from the workspaces' sources: node scripts/bundle-cli.mjs [--without-http] [--out DIR]

import { createHash } from "node:crypto";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "rolldown";
import { licenceNotices } from "./bundle/licences.mjs";
import { plainExports } from "./bundle/plain-exports.mjs";
import { standIns } from "./bundle/stand-ins.mjs";
import { steadySpreads } from "./bundle/steady-spreads.mjs";
import { treeshake } from "./bundle/treeshake.mjs";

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
function bundle({ input, define, ...output }) {
  return build({
    cwd: root,
    input,
    platform: "node",
    plugins: [standIns, plainExports, steadySpreads],
    external: ["@napi-rs/keyring", "./validator.cjs"],
    makeAbsoluteExternalsRelative: false,
    resolve: {
      conditionNames: ["@mcpyard/source", "node", "module", "import"],
      mainFields: ["module", "main"],
    },
    treeshake,
    transform: { define, target: "node20.19" },
    output: {
      format: "cjs",
      // V8 holds source in one byte a character only if all of it is ASCII.
      charset: "ascii",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      dynamicImportInCjs: false,
      strict: true,
      minify: !flags["no-minify"],
      ...output,
    },
  });
}

await import("../packages/client/bundle-keeper.mjs");
rmSync(join(out, "chunks"), { recursive: true, force: true });
const { output: chunks } = await bundle({
  input: { main: "apps/cli/src/main.ts", validator: "@modelcontextprotocol/server/validators/ajv" },
  define: { BUILD_WITH_HTTP: String(!flags["without-http"]) },
  dir: join(out, "chunks"),
  // The entry runs each chunk as a function.
  postBanner: "(function(exports,require,module,__filename,__dirname){",
  postFooter: "})",
});
const hash = chunks.reduce((sum, chunk) => sum.update(chunk.code ?? ""), createHash("sha256"));
await bundle({
  input: "apps/cli/src/launch/mcpyard.ts",
  define: { BUILD_ID: JSON.stringify(hash.digest("hex").slice(0, 16)) },
  dir: out,
});
chmodSync(join(out, "mcpyard.cjs"), 0o755);
writeFileSync(
  join(out, "THIRD-PARTY-LICENCES.txt"),
  licenceNotices(chunks.flatMap((chunk) => chunk.moduleIds ?? [])),
);
