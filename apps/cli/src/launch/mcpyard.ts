#!/usr/bin/env node
// The bundle's entry. Compiling costs more than most commands do, so it loads the other chunks
// with V8's code cache, which Node 20 offers only through `vm.Script`.
import { join, sep } from "node:path";
import { skimCommandLine } from "../command-line.js";
import { chunkReader } from "./chunks.js";
import { cachingCompiler } from "./code-cache.js";

const { command = "" } = skimCommandLine(process.argv.slice(2));
const compile = cachingCompiler(/^[a-z-]{1,24}$/.test(command) ? command : "other");
const folder = join(__dirname, "chunks");
const readChunk = chunkReader(folder);
const chunks = new Map<string, { exports: unknown }>();

function load(specifier: string): unknown {
  if (!specifier.startsWith("./")) return require(specifier);
  let chunk = chunks.get(specifier);
  if (chunk) return chunk.exports;
  const name = specifier.slice(2);
  // Not `join`, which would run often enough to wake the optimizing compiler.
  const filename = folder + sep + name;
  // Each chunk is one function expression, written so by the bundler.
  const source = readChunk(name);
  chunk = { exports: {} };
  chunks.set(specifier, chunk);
  compile(name, source, filename).runInThisContext()(chunk.exports, load, chunk, filename, folder);
  return chunk.exports;
}

load("./main.cjs");
