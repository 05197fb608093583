// Config entries for the servers that the client and the gateway are tried against.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot, startProcess } from "./sandbox.mjs";
import { announcedUrl } from "./serving.mjs";

const node = (...args) => ({ command: process.execPath, args });
const support = (file) => join(repoRoot, "test/support", file);
const published = (name) => join(repoRoot, "node_modules/@modelcontextprotocol", name, "dist/index.js");

/** Node's arguments that keep a program's listeners on loopback. */
export const FORCE_LOOPBACK = ["--require", support("force-loopback.cjs")];

/** See stub-server.mjs for the options. With `pids`, each start adds a line to that file. */
export const stub = (options = {}) => node(support("stub-server.mjs"), JSON.stringify(options));
export const everything = () => node(published("server-everything"), "stdio");
export const filesystem = (folder) => node(published("server-filesystem"), folder);
/** `line` is 1 or 2. */
export const sdkServer = (line, ...args) => node(support(`sdk${line}-server.mjs`), ...args);

/** The processes that a stub has been. */
export function pidsIn(file) {
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean).map(Number) : [];
}

/** Starts server-everything on loopback, with `streamableHttp` or `sse`. The caller ends `child`. */
export async function startEverything(transport, env) {
  const args = [...FORCE_LOOPBACK, published("server-everything"), transport];
  const running = startProcess(process.execPath, args, { env: { ...env, PORT: "0" } });
  const url = await announcedUrl(running);
  return { ...running, url: transport === "sse" ? url.replace(/mcp$/, "sse") : url };
}

/** The first text of a tool result. */
export const textOf = (result) => result.content[0].text;
