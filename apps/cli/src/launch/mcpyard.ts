#!/usr/bin/env node
// The bundle's entry. Compiling costs more than most commands do, so it loads the other chunks
// with V8's code cache, which Node 20 offers only through `vm.Script`.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { openCodeCache } from "./code-cache.js";

const cache = openCodeCache();
const chunks = new Map<string, { exports: unknown }>();

function load(specifier: string): unknown {
  if (!specifier.startsWith("./")) return require(specifier);
  let chunk = chunks.get(specifier);
  if (chunk) return chunk.exports;
  chunk = { exports: {} };
  chunks.set(specifier, chunk);
  const name = specifier.slice(2);
  const filename = join(__dirname, "chunks", name);
  const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData: cache?.read(name) });
  if (script.cachedDataRejected !== false) cache?.saveLater(name, script);
  script.runInThisContext()(chunk.exports, load, chunk, filename, dirname(filename));
  return chunk.exports;
}

load("./main.cjs");
