import { errorMessage, YardError } from "@mcpyard/core";
import * as z from "zod/mini";
import type { Context } from "../context.js";
import { showUrl } from "../urls.js";
import type { Challenge } from "./challenge.js";
import { type Answer, readAnswer, send } from "./http.js";

const MAX_REDIRECTS = 5;

/** Looks for metadata documents, and remembers what each address answered. */
export class Search {
  /** Whether every address so far clearly has no document, as opposed to a wrong one or no answer. */
  foundNothing = true;
  /** The setting that would get past a document that was refused. */
  advice: string | undefined;
  readonly #tried: string[] = [];
  readonly #context: Context;
  readonly #signal: AbortSignal | undefined;

  constructor(context: Context, signal: AbortSignal | undefined) {
    this.#context = context;
    this.#signal = signal;
  }

  /** The first document that fits `schema` and that `findFault` has nothing against. */
  async first<T>(
    addresses: (string | undefined)[],
    schema: z.core.$ZodType<T>,
    findFault: (document: T, address: string) => string | false,
  ): Promise<T | undefined> {
    for (const address of new Set(addresses)) {
      const answer = address ? await this.get(address, MAX_REDIRECTS) : undefined;
      if (answer?.status !== 200) continue;
      // A site that answers every path with its front page has no document there either.
      if (answer.json) this.foundNothing = false;
      const { data, error } = z.safeParse(schema, answer.json);
      const shapeFault = answer.json
        ? `it has no valid "${error?.issues[0]?.path[0]?.toString()}"`
        : "it is not JSON";
      const fault = data ? findFault(data, address as string) : shapeFault;
      if (!fault) return data;
      this.#tried.push(`${this.#tried.pop()}, but ${fault}`);
    }
    return undefined;
  }

  /** Redirects are followed here, so that each address is checked and listed. */
  async get(address: string, redirects = 0): Promise<Answer | undefined> {
    const init = { headers: { accept: "application/json" }, signal: this.#signal };
    let answer: Answer;
    try {
      answer = await send(this.#context, address, init, readAnswer);
    } catch (error) {
      this.#signal?.throwIfAborted();
      const [shown, message] = [showUrl(address), errorMessage(error)];
      this.#tried.push(message.includes(shown) ? message : `${shown}: ${message}`);
      this.foundNothing = false;
      return undefined;
    }
    const { status } = answer;
    const location = answer.headers.get("location");
    this.#tried.push(`${showUrl(address)}: HTTP ${status}`);
    if (status >= 500 || status === 429) this.foundNothing = false;
    const isRedirect = status >= 300 && status < 400 && location && URL.canParse(location, address);
    return isRedirect && redirects > 0 ? this.get(new URL(location, address).href, redirects - 1) : answer;
  }

  failure(challenge: Challenge | undefined): YardError {
    const { label } = this.#context;
    const summary = challenge
      ? `Could not find how to sign in to ${label}`
      : `${label} does not ask for sign-in, and no way to sign in was found`;
    return new YardError("DISCOVERY_FAILED", [`${summary}. Tried:`, ...this.#tried].join("\n  "), {
      hint:
        this.advice ??
        "If it takes a fixed token, give it an Authorization header. If its OAuth metadata is elsewhere, set oauth.authServerMetadataUrl.",
    });
  }
}
