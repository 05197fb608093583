// Builds the package in the current folder. Its modules are joined, since Node takes longer to find and
// link a small module than to run it. What is imported lazily stays in a file of its own.
import { execSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { build } from "rolldown";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.values(exports).map((paths) => [
  /^\.\/dist\/(.+)\.js$/.exec(paths.default)[1],
  paths["@mcpyard/source"],
]);

rmSync("dist", { recursive: true, force: true });
execSync("tsc --emitDeclarationOnly", { stdio: "inherit" });
await build({
  input: Object.fromEntries(entries),
  platform: "neutral",
  external: (id, _importer, isResolved) => !isResolved && !id.startsWith("."),
  preserveEntrySignatures: "strict",
  transform: { target: "node20.19" },
  output: {
    dir: "dist",
    format: "esm",
    chunkFileNames: "chunks/[name]-[hash].js",
    minifyInternalExports: false,
  },
});
