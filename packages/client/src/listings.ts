import { Namer, type NamingOptions } from "@mcpyard/core/names";
import type { ListKind, Lists, ToolNote } from "./catalogue/catalogue.js";
import { Directory, type Named, type YardTool } from "./catalogue/directory.js";
import type { Connection } from "./connection.js";
import { Discovery, type ListOptions } from "./discovery.js";
import type { Oversight } from "./oversight/oversight.js";
import type { Roster } from "./roster.js";

/** The lists of all of a yard's servers as one, and the way from a name in them back to its server. */
export class Listings {
  readonly #roster: Roster;
  readonly #oversight: Oversight;
  readonly #namer: Namer;
  readonly #discovery = new Discovery();
  readonly #directories: { [Kind in keyof Named]: Directory<Kind> };

  constructor(roster: Roster, oversight: Oversight, naming: NamingOptions) {
    this.#roster = roster;
    this.#oversight = oversight;
    this.#namer = new Namer(naming);
    this.#directories = {
      tools: new Directory("tools", this.#namer, () => roster.all()),
      prompts: new Directory("prompts", this.#namer, () => roster.all()),
    };
  }

  async named<Kind extends keyof Named>(kind: Kind, options: ListOptions): Promise<Named[Kind][]> {
    await this.#discover(kind, options);
    return ofServer(this.#directories[kind].all(), options);
  }

  async resources<Kind extends "resources" | "resourceTemplates">(kind: Kind, options: ListOptions) {
    const connections = await this.#discover(kind, options);
    return connections.flatMap(({ name: server, catalogue }) => {
      const items: readonly Lists[Kind][number][] = catalogue[kind] ?? [];
      return items.map((item) => ({ ...item, server }));
    });
  }

  findTool(name: string): YardTool | undefined {
    return this.#directories.tools.find(name);
  }

  /** A name that is not known yet may belong to a server that has not listed. */
  async resolve<Kind extends keyof Named>(kind: Kind, name: string, signal?: AbortSignal) {
    const directory = this.#directories[kind];
    const isKnown = () => directory.find(name) !== undefined;
    if (isKnown()) return directory.require(name);
    const candidates = this.#roster.all((server) => this.#namer.mayBeOf(server, name));
    await this.#discovery.learnUntil(isKnown, candidates, kind, signal);
    const unlisted = candidates.find(({ catalogue, lastError }) => lastError && !catalogue[kind]);
    if (unlisted && !isKnown()) throw unlisted.lastError;
    return directory.require(name);
  }

  /** The call of a tool that the policy withholds must still reach the chain, which refuses and logs it. */
  async findUnlisted(name: string, signal?: AbortSignal): Promise<{ server: string; tool: string }> {
    const withheld = () => this.#oversight.findWithheld(name, (...pair) => this.#namer.name(pair));
    try {
      return withheld() ?? (await this.resolve("tools", name, signal));
    } catch (error) {
      return withheld() ?? Promise.reject(error);
    }
  }

  toolNotes(server: string): ToolNote[] {
    const tools = ofServer(this.#directories.tools.all(), { server });
    const renamed = tools.flatMap(({ name, tool }): ToolNote[] => {
      const obstacle = this.#namer.obstacle([server, tool]);
      return obstacle
        ? [{ tool, action: "renamed", reason: `it is offered as ${name}, because ${obstacle}` }]
        : [];
    });
    const connection = this.#roster.require(server);
    return [...(this.#oversight.of(connection)?.listed ?? connection.catalogue).notes, ...renamed];
  }

  revalidateOld(only?: (name: string) => boolean): void {
    this.#discovery.revalidateOld(this.#roster.all(only));
  }

  invalidate(kind: ListKind): void {
    if (kind === "tools" || kind === "prompts") this.#directories[kind].invalidate();
  }

  async #discover(kind: ListKind, options: ListOptions): Promise<Connection[]> {
    this.#oversight.refresh();
    const chosen = () =>
      options.server === undefined ? this.#roster.all(options.only) : [this.#roster.require(options.server)];
    await this.#discovery.learn(chosen(), kind, options);
    return chosen();
  }
}

function ofServer<Item extends { server: string }>(items: Item[], { server, only }: ListOptions): Item[] {
  return server === undefined
    ? items.filter((item) => only?.(item.server) ?? true)
    : items.filter((item) => item.server === server);
}
