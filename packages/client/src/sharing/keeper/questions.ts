import type { Wanted } from "../protocol.js";
import { LIMITS } from "./limits.js";
import { type Member, type Message, refusal } from "./member.js";

/** What an older server asks of its client. Only the caller that was asked can answer. */
export class Questions {
  readonly #roots: Wanted["roots"];
  readonly #send: (message: Message) => void;
  readonly #asked = new Map<unknown, Member>();

  constructor(roots: Wanted["roots"], send: (message: Message) => void) {
    this.#roots = roots;
    this.#send = send;
  }

  /** Passes a request on, or answers it. Returns false if it had to be declined. */
  ask(member: Member | undefined, request: Message): boolean {
    const { id, method = "" } = request;
    if (method === "ping") this.#send({ id, result: {} });
    else if (method === "roots/list") this.#send({ id, result: { roots: this.#roots } });
    else if (member && member.questions.size < LIMITS.questions) {
      this.#asked.set(id, member);
      member.questions.set(id, method);
      member.deliver(request);
    } else {
      this.#turnDown(id, method, "decline");
      return false;
    }
    return true;
  }

  onAnswer(member: Member, answer: Message): void {
    if (member.questions.delete(answer.id) && this.#asked.delete(answer.id)) this.#send(answer);
  }

  /** The server no longer asks. Returns whom it had asked. */
  onCancelled(id: unknown): Member | undefined {
    const member = this.#asked.get(id);
    this.#asked.delete(id);
    member?.questions.delete(id);
    return member;
  }

  /** Answers for a caller who has left. Returns whether anything was open. */
  withdraw({ questions }: Member): boolean {
    for (const [id, method] of questions) if (this.#asked.delete(id)) this.#turnDown(id, method, "cancel");
    return questions.size > 0;
  }

  #turnDown(id: unknown, method: string, action: "decline" | "cancel"): void {
    const isForm = method === "elicitation/create";
    this.#send({ id, ...(isForm ? { result: { action } } : refusal("No one client can be asked")) });
  }
}
