// A call that its server runs as a task is followed here to its end, so that the chain sees its real result.
import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorCode, errorCode, isRecord, YardError } from "@mcpyard/core";
import { type InputRequiredResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { quoted } from "../errors.js";
import { Backoff } from "../retry.js";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";

type Fields = Record<string, unknown>;

const POLL_MS = { least: 50, most: 1_000 };
/** Asking after a task is harmless, so it is done again after these. */
const ON_THE_WAY = new Set<unknown>([
  "CONNECTION_LOST",
  "SERVER_UNREACHABLE",
  "HTTP_ERROR",
] satisfies ErrorCode[]);

export interface TaskLink {
  server: string;
  /** Aborted when the caller gives up, time runs out, or the session ends. */
  signal: AbortSignal;
  /** Rejects with a `YardError`. */
  send(method: string, params: Fields, signal?: AbortSignal): Promise<Fields>;
  /** Answers a task's requests for input. Unset if the caller does that itself. */
  fulfil: ((requests: InputRequiredResult) => Promise<object>) | undefined;
}

/** The id of the task that a call's answer announces, in either revision's form. */
export function taskIdIn(answer: Fields, isModern: boolean): string | undefined {
  const task = isModern ? answer.resultType === "task" && answer : answer.task;
  return isRecord(task) && typeof task.taskId === "string" ? task.taskId : undefined;
}

/** The task's result. If that is given up, the task is cancelled. */
export async function followTask(taskId: string, isModern: boolean, link: TaskLink): Promise<Fields> {
  try {
    return await (isModern ? poll(taskId, link) : askAfter("tasks/result", taskId, link));
  } catch (error) {
    if (link.signal.aborted) link.send("tasks/cancel", { taskId }).catch(() => {});
    if (errorCode(error) !== "SESSION_EXPIRED") throw error;
    // Under its own code, the call would be sent again.
    throw new YardError("CONNECTION_LOST", `${quoted(link.server)} has forgotten the session, and its task`, {
      hint: "The call may have run, so it was not sent again.",
    });
  }
}

async function askAfter(method: string, taskId: string, { send, signal }: TaskLink): Promise<Fields> {
  for (const backoff = new Backoff(); ; await backoff.pause(signal, true)) {
    try {
      return await send(method, { taskId }, signal);
    } catch (error) {
      if (!ON_THE_WAY.has(errorCode(error))) throw error;
    }
  }
}

async function poll(taskId: string, link: TaskLink): Promise<Fields> {
  const answered = new Set<string>();
  for (;;) {
    const { status, result, error, inputRequests, pollIntervalMs } = await askAfter(
      "tasks/get",
      taskId,
      link,
    );
    if (status === "completed") return isRecord(result) ? result : {};
    if (status === "cancelled")
      throw new YardError("CANCELLED", `The task of ${quoted(link.server)} was cancelled`);
    if (status === "failed") {
      const {
        code = ProtocolErrorCode.InternalError,
        message = "The task failed",
        data,
      } = isRecord(error) ? error : ({} as Fields);
      throw new ProtocolError(Number(code), `${message}`, data);
    }
    const open = Object.entries(isRecord(inputRequests) ? inputRequests : {}).filter(
      ([key]) => !answered.has(key),
    );
    if (link.fulfil && open.length > 0) {
      const input = await link.fulfil({ inputRequests: Object.fromEntries(open) } as InputRequiredResult);
      await link.send("tasks/update", { taskId, ...input }, link.signal);
      for (const [key] of open) answered.add(key);
    }
    const pause = Math.max(Number(pollIntervalMs) || POLL_MS.most, POLL_MS.least);
    await sleep(Math.min(pause, POLL_MS.most), undefined, { signal: link.signal });
  }
}
