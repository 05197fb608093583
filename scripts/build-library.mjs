// Builds the package in the current folder. Its modules are joined, since Node takes longer to find and
// link a small module than to run it. What is imported lazily stays in a file of its own.
//
// The package's devDependencies are joined too. They are CommonJS packages that require Node's own modules,
// which fails once a host has bundled them as ESM.

import { execSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { build } from "rolldown";
import { esmExternalRequirePlugin } from "rolldown/plugins";
import { CLIENT_SDK, partOfClientSdk } from "./bundle/client-sdk.mjs";
import { licenceNotices } from "./bundle/licences.mjs";
import { steadySpreads } from "./bundle/steady-spreads.mjs";
import { treeshake } from "./bundle/treeshake.mjs";

const { exports, dependencies, optionalDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.values(exports).map((paths) => [
  /^\.\/dist\/(.+)\.js$/.exec(paths.default)[1],
  paths["@mcpyard/source"],
]);
const installed = Object.keys({ ...dependencies, ...optionalDependencies });

// Not an import, which would load at once what they load late, or only where it exists.
const withoutRequire = {
  name: "without-require",
  transform: {
    filter: { id: /node_modules/ },
    handler: (code) =>
      code.replace(/\brequire\((["'])([\w:/]+)\1\)/g, (call, _, id) =>
        id.startsWith("node:") || isBuiltin(id) ? `globalThis.process.getBuiltinModule("${id}")` : call,
      ),
  },
};

// These stay outside, and a joined package's `require` of one becomes an import.
const leaveInstalled = esmExternalRequirePlugin({
  external: installed.map((name) => new RegExp(`^${name}${name === CLIENT_SDK ? "/(?!_shims)" : "(/|$)"}`)),
});

rmSync("dist", { recursive: true, force: true });
execSync("tsc --emitDeclarationOnly", { stdio: "inherit" });
const { output } = await build({
  input: Object.fromEntries(entries),
  platform: "neutral",
  external: (id) => isBuiltin(id) || id.startsWith("#"),
  plugins: [withoutRequire, partOfClientSdk, leaveInstalled, steadySpreads],
  resolve: { conditionNames: ["module", "import"], mainFields: ["module", "main"] },
  preserveEntrySignatures: "strict",
  treeshake,
  transform: { target: "node20.19" },
  output: {
    dir: "dist",
    format: "esm",
    chunkFileNames: "chunks/[name]-[hash].js",
    minifyInternalExports: false,
    // Editors read the declarations, and Node would only have to skip them.
    comments: { legal: true, annotation: true, jsdoc: false },
  },
});
const needsRequire = output.find((chunk) => /\b__require\(/.test(chunk.code ?? ""));
if (needsRequire) throw new Error(`${needsRequire.fileName} calls require(), which ESM does not have`);
const notices = licenceNotices(output.flatMap((chunk) => chunk.moduleIds ?? []));
if (notices) writeFileSync("dist/THIRD-PARTY-LICENCES.txt", notices);
