// A stdio server with no dependencies, which starts quickly and misbehaves as its script says.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const script = JSON.parse(readFileSync(process.argv[2], "utf8"));
const { tools = [{ name: "hello" }], stderr, stdout, exitCode, silent, refuseListing } = script;

appendFileSync(`${process.argv[2]}.starts`, `${process.pid}\n`);
if (stderr) process.stderr.write(`${stderr.replace("$API_KEY", process.env.API_KEY)}\n`);
if (stdout) process.stdout.write(`${stdout}\n`);

const results = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "tiny", version: "1.0.0" },
  },
  "tools/list": refuseListing
    ? undefined
    : { tools: tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool })) },
  "tools/call": { content: [{ type: "text", text: `${process.pid}` }] },
};

if (exitCode !== undefined) process.exitCode = exitCode;
else {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method } = JSON.parse(line);
    if (id === undefined || silent) continue;
    const result = results[method];
    const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n`);
  }
}
