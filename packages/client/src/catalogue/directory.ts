import { didYouMean, YardError } from "@mcpyard/core";
import type { Namer, Pair } from "@mcpyard/core/names";
import type { Prompt, Resource, ResourceTemplateType, Tool } from "@modelcontextprotocol/client";
import type { Connection } from "../connection.js";
import { quoted } from "../errors.js";

/** A tool as a model API takes it: `name`, `description` and `inputSchema`, and where it comes from. */
export interface YardTool extends Tool {
  readonly server: string;
  /** The server's own name for it. Base permissions on this and `server`. */
  readonly tool: string;
}

/** A prompt under the name that the yard gives it, and where it comes from. */
export interface YardPrompt extends Prompt {
  readonly server: string;
  /** The server's own name for it. */
  readonly prompt: string;
}

/** A resource, and the server that has it. */
export type YardResource = Resource & { readonly server: string };

/** A resource template, and the server that has it. */
export type YardResourceTemplate = ResourceTemplateType & { readonly server: string };

export interface Named {
  tools: YardTool;
  prompts: YardPrompt;
}

const OWN_NAME = { tools: "tool", prompts: "prompt" } as const;

/** The tools or the prompts of many servers, under names that are unique. Calls are routed by this table. */
export class Directory<Kind extends keyof Named> {
  readonly kind: Kind;
  readonly #namer: Namer;
  readonly #connections: () => Connection[];
  #table: Map<string, Named[Kind]> | undefined;

  constructor(kind: Kind, namer: Namer, connections: () => Connection[]) {
    this.kind = kind;
    this.#namer = namer;
    this.#connections = connections;
  }

  invalidate(): void {
    this.#table = undefined;
  }

  all(): Named[Kind][] {
    return [...this.#current().values()];
  }

  find(name: string): Named[Kind] | undefined {
    return this.#current().get(name);
  }

  /** Throws `TOOL_UNKNOWN` or `PROMPT_UNKNOWN`. */
  require(name: string): Named[Kind] {
    const found = this.find(name);
    if (found) return found;
    const noun = OWN_NAME[this.kind];
    throw new YardError(
      noun === "tool" ? "TOOL_UNKNOWN" : "PROMPT_UNKNOWN",
      `No ${noun} is named ${quoted(name)}`,
      {
        hint: didYouMean(name.slice(0, 200), this.#current().keys()),
      },
    );
  }

  #current(): Map<string, Named[Kind]> {
    if (this.#table) return this.#table;
    const rows = this.#connections().flatMap(({ name: server, catalogue }) =>
      (catalogue[this.kind] ?? []).map((item: Tool | Prompt) => ({ server, item })),
    );
    const names = this.#namer.nameAll(rows.map(({ server, item }): Pair => [server, item.name]));
    this.#table = new Map();
    for (const [index, { server, item }] of rows.entries()) {
      const name = names[index] as string;
      this.#table.set(name, { ...item, name, server, [OWN_NAME[this.kind]]: item.name } as Named[Kind]);
    }
    return this.#table;
  }
}
