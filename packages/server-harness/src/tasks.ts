import type { Call } from "@mcpyard/server-kit";
import type { CallToolResult } from "@modelcontextprotocol/server";
import {
  declaresTasksExtension,
  InMemoryTaskStore,
  TasksExtension,
} from "@modelcontextprotocol/server/ext/tasks";
import { turnResult } from "./results.js";
import type { Begun } from "./sessions.js";

const TTL_MS = 24 * 3_600_000;
const POLL_MS = 1_000;

/** Turns as tasks, for the requests that declare the tasks extension. */
export class TurnTasks {
  readonly #store = new InMemoryTaskStore();
  readonly extension = new TasksExtension(this.#store);

  isWantedBy(call: Call): boolean {
    return declaresTasksExtension(call.context);
  }

  async create(begun: Begun, call: Call): Promise<CallToolResult> {
    const { session, turn } = begun;
    const expiry = Date.now() + TTL_MS - POLL_MS;
    const task = await this.extension.create(call.context, { ttlMs: TTL_MS, pollIntervalMs: POLL_MS });
    const handle = this.#store.handle(task.taskId);
    const statusMessage = `Session ${session.id}, turn ${turn.number}`;
    await handle.status(statusMessage);
    // The signal also fires when the task expires, which is no reason to end the agent.
    const cancel = () => {
      if (Date.now() < expiry) void turn.stop("The task was cancelled");
    };
    handle.signal.addEventListener("abort", cancel);
    void turn.done.then(() => {
      handle.signal.removeEventListener("abort", cancel);
      // A failed turn is a completed task with an error result; `failed` is for protocol errors.
      return handle.complete(turnResult(begun));
    });
    return { ...task, statusMessage };
  }

  close(): void {
    this.#store.close();
  }
}
