import { printableLines } from "@mcpyard/core";
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { CallOptions } from "../options.js";
import type { OversightOptions } from "../oversight/options.js";
import { Oversight } from "../oversight/oversight.js";
import { type AskOptions, askPerson } from "./ask.js";
import type { Caller, Step, ToolCall } from "./call.js";

const HOST: Caller = Object.freeze({ via: "host" });

/** Where a call is going. */
export interface Destination extends Pick<ToolCall, "server" | "tool" | "isAgentTool"> {
  /** The log comes first, and the rules last, so that nothing changes a call after a person's yes. */
  steps: { readonly first: Step; readonly last: Step };
  listing(): Promise<Tool>;
  send(args: Record<string, unknown>): Promise<CallToolResult>;
}

/** The one way to a tool. */
export class Chain {
  readonly oversight: Oversight;
  #steps: readonly Step[];
  readonly #asking: AskOptions;

  constructor(options: AskOptions & OversightOptions & { steps?: readonly Step[] }) {
    const { steps = [], ask, askTimeoutMs } = options;
    this.oversight = new Oversight(options);
    this.#steps = [...steps];
    this.#asking = { ask, askTimeoutMs };
  }

  use(step: Step): void {
    // A new list, so that a call keeps the steps that it began with.
    this.#steps = [...this.#steps, step];
  }

  run(
    destination: Destination,
    args: Record<string, unknown>,
    options: CallOptions,
  ): Promise<CallToolResult> {
    const { server, tool, isAgentTool, listing, send } = destination;
    const { caller = HOST, signal = new AbortController().signal, ask = this.#asking.ask } = options;
    const call: ToolCall = {
      server,
      tool,
      isAgentTool,
      arguments: args,
      caller: typeof caller === "string" ? { ...HOST, name: caller } : caller,
      meta: options.meta,
      signal,
      canAsk: ask !== undefined,
      ask: async (message) => {
        const request = { action: "call", server, message: printableLines(message) } as const;
        return (await askPerson(request, { ...this.#asking, ask, signal })) === "yes";
      },
      listing,
    };
    const steps = [destination.steps.first, ...this.#steps, destination.steps.last, options.step];
    async function from(index: number): Promise<CallToolResult> {
      const step = steps[index];
      return step ? step(call, () => from(index + 1)) : send(call.arguments);
    }
    return from(0);
  }
}
