// The official MCP conformance suite, installed outside the lockfile.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installTools } from "@mcpyard/testing/install-tools";
import { startProcess } from "@mcpyard/testing/sandbox";
import { loopbackOnly } from "@mcpyard/testing/system";

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;

// The suite imports `fs.globSync`, which Node 20 lacks, for a command that we never run.
const FS_WITH_GLOB = asModule(`
  export * from "node:fs";
  export { default } from "node:fs";
  export function globSync() { throw new Error("globSync needs Node 22"); }`);
const HOOKS = asModule(`
  export function resolve(specifier, context, next) {
    const wanted = specifier === "fs" && context.parentURL?.endsWith("/conformance/dist/index.js");
    return wanted ? { url: ${JSON.stringify(FS_WITH_GLOB)}, shortCircuit: true } : next(specifier, context);
  }`);
const REGISTER = asModule(`import { register } from "node:module"; register(${JSON.stringify(HOOKS)});`);

/** `[program, ...args]` of the suite. Its mocks bind every interface, so run it only under `loopbackOnly`. */
export function suiteCommand(args) {
  const folder = installTools("conformance", { "@modelcontextprotocol/conformance": "0.2.0-alpha.12" });
  const entry = join(folder, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
  return [process.execPath, "--import", REGISTER, entry, ...args];
}

/** Runs the suite in a network of its own, to `{ stdout, stderr, code }`. `options` are `spawn`'s. */
export function runSuite(args, options) {
  const [program, ...rest] = suiteCommand(args);
  return startProcess(...loopbackOnly(program, rest), { input: "", ...options }).done;
}

/** The checks that a run with `-o folder` recorded, each with its `scenario`. */
export function readChecks(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith("checks.json"))
    .flatMap((file) => {
      const scenario = file.replace(/-\d{4}-\d\d-\d\dT.*$/, "");
      return JSON.parse(readFileSync(join(folder, file), "utf8")).map((check) => ({ scenario, ...check }));
    });
}
