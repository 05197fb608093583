import { isRecord } from "@mcpyard/core";
import { LIMITS } from "./limits.js";
import { type Fields, type Member, type Message, metaOf, refusal } from "./member.js";

const RELATED_TASK = "io.modelcontextprotocol/related-task";

/** What callers have in a server beyond one request: their tasks, and an older server's subscriptions. */
export class Belongings {
  readonly #members: ReadonlySet<Member>;

  constructor(members: ReadonlySet<Member>) {
    this.#members = members;
  }

  /** The answer to a request that would touch what is another's. */
  onRequest(member: Member, method: string, params: Fields = {}): Message | undefined {
    const uri = `${params.uri}`;
    if (method === "resources/subscribe") {
      if (member.subscriptions.size >= LIMITS.subscriptions)
        return refusal(`A caller of a shared server can have ${LIMITS.subscriptions} subscriptions`);
      member.subscriptions.add(uri);
    }
    if (method === "resources/unsubscribe") {
      member.subscriptions.delete(uri);
      if (this.#subscribersOf(uri).length > 0) return { result: {} };
    }
    const isAnothers =
      method.startsWith("tasks/") && this.#holdersOf(params.taskId).some((one) => one !== member);
    return isAnothers ? { error: { code: -32602, message: "Task not found" } } : undefined;
  }

  onResult({ tasks }: Member, method: string, result: Fields): void {
    if (method === "tasks/list" && Array.isArray(result.tasks))
      result.tasks = result.tasks.filter((task) => tasks.has(task?.taskId));
    const created = method.startsWith("tasks/")
      ? undefined
      : result.resultType === "task"
        ? result
        : result.task;
    if (isRecord(created)) tasks.add(created.taskId);
    if (tasks.size > LIMITS.tasks) tasks.delete(tasks.values().next().value);
  }

  /** Whose a server's message is, if it names a task or a resource. */
  ownersOf(method: string, params: Fields): Member[] | undefined {
    if (method === "notifications/resources/updated") {
      const uri = `${params.uri}`;
      // A server may name a part of what was subscribed to.
      const isWatching = ({ subscriptions }: Member) =>
        subscriptions.has(uri) ||
        [...subscriptions].some((whole) => uri.startsWith(whole.replace(/\/?$/, "/")));
      return [...this.#members].filter(isWatching);
    }
    const related = metaOf(params)?.[RELATED_TASK];
    const taskId = isRecord(related) ? related.taskId : method.includes("tasks") ? params.taskId : undefined;
    return taskId === undefined ? undefined : this.#holdersOf(taskId);
  }

  /** The requests that end what only a caller who has left was using. */
  release({ subscriptions, tasks }: Member): Message[] {
    const unused = [...subscriptions].filter((uri) => this.#subscribersOf(uri).length === 0);
    return [
      ...unused.map((uri) => ({ method: "resources/unsubscribe", params: { uri } })),
      ...[...tasks].map((taskId) => ({ method: "tasks/cancel", params: { taskId } })),
    ];
  }

  #subscribersOf(uri: string): Member[] {
    return [...this.#members].filter(({ subscriptions }) => subscriptions.has(uri));
  }

  #holdersOf(taskId: unknown): Member[] {
    return [...this.#members].filter(({ tasks }) => tasks.has(taskId));
  }
}
