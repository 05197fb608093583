import {
  type Caller,
  type CallOptions,
  type Connection,
  type CreatedTask,
  ServerError,
  type Yard,
} from "@mcpyard/client";
import { errorMessage, isRecord, YardError } from "@mcpyard/core";
import type { Call } from "@mcpyard/server-kit";
import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  RELATED_TASK_META_KEY,
} from "@modelcontextprotocol/server";
import { lineTo, ownerOf } from "./caller.js";

export const TASKS = "io.modelcontextprotocol/tasks";

const MAX_TASKS = 1_000;
/** So that one named caller cannot use up the places of all. */
const MAX_TASKS_EACH = 250;
/** How long a result is kept after its task has ended. */
const KEEP_MS = 3_600_000;

type Fields = Record<string, unknown>;

interface Held {
  /** Unset for a client with no name and no session, for whom knowing the id is the only proof. */
  owner: ReturnType<typeof ownerOf>;
  connection: Connection;
  /** The server's own id, which is also the client's unless another task has that. */
  taskId: string;
  /** As it was created. */
  task: Fields;
  outcome: Promise<CallToolResult>;
  line: ReturnType<typeof lineTo>;
  ended?: { timer: NodeJS.Timeout; failure?: unknown };
}

/**
 * The tasks that clients have started. Each is one call that runs through the chain until its task ends, and
 * a client is only ever given the result that came out of the chain.
 */
export class Tasks {
  readonly #yard: Yard;
  readonly #held = new Map<string, Held>();

  constructor(yard: Yard) {
    this.#yard = yard;
    yard.on("notification", (connection, { method, params }) => {
      if (method !== "notifications/tasks/status") return;
      for (const [taskId, held] of this.#held) {
        if (held.connection === connection && held.taskId === params?.taskId)
          held.line?.notification({ method, params: { ...params, taskId } }).catch(() => {});
      }
    });
  }

  /** Resolves to the task as soon as the server has made one, or else to the call's result. */
  run(
    call: Call,
    options: CallOptions,
    send: (options: CallOptions) => Promise<CallToolResult>,
  ): Promise<Fields> {
    const takesTask = call.era === "modern" ? call.capabilities.extensions?.[TASKS] : options.params?.task;
    if (!takesTask) return send(options);
    const asker = ownerOf(options.caller as Caller);
    if (typeof asker === "string") this.#makeRoom(MAX_TASKS_EACH, ({ owner }) => owner === asker);
    this.#makeRoom(MAX_TASKS, () => true);
    return new Promise((resolve, reject) => {
      const onTask = (created: CreatedTask) =>
        resolve(this.#hold(created, outcome, call, options.caller as Caller));
      const outcome = send({ ...options, onTask });
      outcome.then(resolve, reject);
    });
  }

  /** Answers a method whose name begins with `tasks/`. */
  async answer(method: string, params: Fields, options: CallOptions): Promise<Fields> {
    const asker = ownerOf(options.caller as Caller);
    if (method === "tasks/list") {
      const own = [...this.#held].filter(([, { owner }]) => owner && owner === asker);
      const states = await Promise.allSettled(
        own.map(([id, held]) => this.#ask("tasks/get", id, held, options)),
      );
      return { tasks: states.flatMap((state) => (state.status === "fulfilled" ? state.value : [])) };
    }
    const id = `${params.taskId}`;
    const held = this.#held.get(id);
    if (!held || (held.owner && held.owner !== asker))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Task not found");
    if (method === "tasks/result") {
      const result = await held.outcome;
      return { ...result, _meta: { ...result._meta, [RELATED_TASK_META_KEY]: { taskId: id } } };
    }
    const state = await this.#ask(method, id, held, options);
    if (state.result === undefined) return state;
    return held.outcome.then(
      (result) => ({ ...state, result }),
      (failure) => failed(id, held, failure),
    );
  }

  close(): void {
    for (const id of this.#held.keys()) this.#forget(id);
  }

  async #ask(method: string, id: string, held: Held, options: CallOptions): Promise<Fields> {
    const failure = held.ended?.failure;
    const wasLost =
      failure instanceof YardError && !(failure instanceof ServerError) && failure.code !== "CANCELLED";
    if (wasLost) return failed(id, held, failure);
    const state = await held.connection.request(method, { taskId: held.taskId }, options);
    return "taskId" in state ? { ...state, taskId: id } : state;
  }

  #hold(
    { server, taskId, answer }: CreatedTask,
    outcome: Promise<CallToolResult>,
    call: Call,
    caller: Caller,
  ): Fields {
    const id = this.#held.has(taskId) ? `${taskId}-${crypto.randomUUID()}` : taskId;
    const { resultType: _, _meta, ...task } = isRecord(answer.task) ? answer.task : answer;
    const held: Held = {
      owner: ownerOf(caller),
      connection: this.#yard.connection(server),
      taskId,
      task,
      outcome,
      line: lineTo(call),
    };
    const end = (failure?: unknown) => {
      held.ended = { timer: setTimeout(() => this.#forget(id), KEEP_MS).unref(), failure };
    };
    outcome.then(() => end(), end);
    this.#held.set(id, held);
    return isRecord(answer.task)
      ? { ...answer, task: { ...answer.task, taskId: id } }
      : { ...answer, taskId: id };
  }

  #makeRoom(limit: number, counts: (held: Held) => boolean): void {
    const counted = this.#held.size < limit ? [] : [...this.#held].filter(([, held]) => counts(held));
    if (counted.length < limit) return;
    const [oldest] = counted.find(([, { ended }]) => ended) ?? [];
    if (oldest === undefined)
      throw new YardError("LIMIT_EXCEEDED", `The limit of ${limit} running tasks is reached`);
    this.#forget(oldest);
  }

  #forget(id: string): void {
    clearTimeout(this.#held.get(id)?.ended?.timer);
    this.#held.delete(id);
  }
}

/** The state of a task that ended on our side: its server was lost, or a step refused its result. */
function failed(taskId: string, { task }: Held, failure: unknown): Fields {
  const message = errorMessage(failure);
  return {
    ...task,
    taskId,
    status: "failed",
    statusMessage: message,
    error: { code: ProtocolErrorCode.InternalError, message },
  };
}
