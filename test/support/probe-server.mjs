// A server whose tools show what the kit and its transports do.
import { once } from "node:events";
import { serveHttp } from "@mcpyard/http";
import { createServer, defineTool, structuredResult, toolSource } from "@mcpyard/server-kit";
import {
  declaresTasksExtension,
  InMemoryTaskStore,
  TasksExtension,
} from "@modelcontextprotocol/server/ext/tasks";
import { onTestFinished } from "vitest";
import * as z from "zod";

const FORM = { type: "object", properties: { name: { type: "string" } } };

/** Returns `{ server, seen }`. `seen.held` maps each running `hold` call's label to `{ call, release }`. */
export function probeServer(definition = {}) {
  const seen = { held: new Map(), aborted: [], watched: new Set(), runs: 0, closed: 0 };
  const store = new InMemoryTaskStore();
  const tasks = new TasksExtension(store);
  const tool = (name, run) => defineTool({ name, input: z.looseObject({}), run });
  const about = (call) => ({
    era: call.era,
    client: call.client?.name,
    capabilities: call.capabilities,
    tenant: call.header("x-tenant"),
    authorization: call.header("authorization"),
  });

  const tools = toolSource([
    tool("whoami", (_, call) => structuredResult(about(call))),
    tool("raw", ({ result }) => result),
    tool("large", ({ bytes }) => ({ content: [{ type: "text", text: "x".repeat(bytes) }] })),
    tool("hold", async ({ label }, call) => {
      call.progress?.({ progress: 1, message: label });
      await new Promise((release) => {
        seen.held.set(label, { call, release });
        once(call.signal, "abort").then(() => release(seen.aborted.push(label)));
      });
      seen.held.delete(label);
      return structuredResult({ label, ...about(call) });
    }),
    tool("ask", async ({ questions }, call) => {
      seen.runs++;
      const answers = [];
      for (const message of questions) answers.push(await call.elicit({ message, requestedSchema: FORM }));
      return structuredResult({ answers });
    }),
    tool("job", async (_, { context }) => {
      if (!declaresTasksExtension(context)) return structuredResult({ as: "result" });
      const task = await tasks.create(context);
      await store.handle(task.taskId).complete(structuredResult({ as: "task" }));
      return task;
    }),
  ]);

  const server = createServer({
    name: "probe",
    tools,
    prompts: { list: () => ({ prompts: [{ name: "hello" }] }), get: () => ({ messages: [] }) },
    resources: {
      list: () => ({ resources: [] }),
      read: ({ uri }) => {
        const ttl = new URL(uri).searchParams.get("ttl");
        return { contents: [{ uri, text: "" }], ...(ttl && { ttlMs: Number(ttl), cacheScope: "public" }) };
      },
      watch(uri) {
        seen.watched.add(uri);
        return () => seen.watched.delete(uri);
      },
    },
    complete: ({ argument }) => ({ completion: { values: [`${argument.value}!`] } }),
    extensions: () => [tasks],
    stdioCapabilities: { experimental: { "probe/channel": {} } },
    close() {
      seen.closed++;
      store.close();
    },
    ...definition,
  });
  onTestFinished(() => server.close());
  return { server, seen };
}

/** A probe server on a loopback port until the test ends: `{ server, seen, listener, url }`. */
export async function probeOnHttp(options = {}, definition = {}) {
  const probe = probeServer(definition);
  const listener = await serveHttp(probe.server, { listen: "127.0.0.1:0", ...options });
  onTestFinished(() => listener.close({ graceMs: 0 }));
  return { ...probe, listener, url: listener.url };
}
