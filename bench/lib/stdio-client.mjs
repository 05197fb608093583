// The least that a client can be, so that a benchmark times the server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { handshake, message } from "@mcpyard/testing/mcp-requests";

/** Starts a server and shakes hands in `era`. `request` resolves to a result, and throws for an error. */
export async function connectStdio({ command, args, cwd, env, stderr = "inherit" }, era = "legacy") {
  const child = spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", stderr] });
  const waiting = new Map();
  createInterface({ input: child.stdout }).on("line", (line) => {
    const answer = JSON.parse(line);
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  });
  const send = (json) => child.stdin.write(`${JSON.stringify(json)}\n`);
  let lastId = 0;
  async function request(method, params) {
    const id = ++lastId;
    const answer = await new Promise((resolve) => {
      waiting.set(id, resolve);
      send(message(era, method, params, { id }));
    });
    if (answer.error || answer.result.isError) throw new Error(JSON.stringify(answer));
    return answer.result;
  }
  if (era === "modern") await request("server/discover");
  else {
    await request("initialize", handshake());
    send({ jsonrpc: "2.0", method: "notifications/initialized" });
  }
  return { child, request, close: () => once(child.stdin.end() && child, "exit") };
}
