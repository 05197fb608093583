// The web examples' server, written with server-kit.
import { setTimeout as sleep } from "node:timers/promises";
import { createServer, defineTool } from "@mcpyard/server-kit";
import * as z from "zod";

export function createTimer() {
  const wait = defineTool({
    name: "wait",
    input: z.object({ ms: z.number() }),
    async run({ ms }, { progress, signal }) {
      progress?.({ progress: 0 });
      await sleep(ms, undefined, { signal });
      return { content: [{ type: "text", text: `Waited ${ms} ms` }] };
    },
  });
  return createServer({ name: "timer", tools: [wait], sessions: true });
}
