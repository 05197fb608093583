import { type FilledServer, fillServer, type ResolvedServer } from "@mcpyard/config";
import type { Host } from "@mcpyard/core";
import {
  blockReason,
  type Drift,
  inheritEnvOf,
  isShared,
  type RuledTool,
  type Ruling,
} from "@mcpyard/policy";
import type { Tool } from "@modelcontextprotocol/client";
import type { Caller, Step } from "../calls/call.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Connection } from "../connection.js";
import { Confinement, type Launch } from "./confinement.js";
import { logChanges, logStates } from "./events.js";
import { guardStep } from "./guard.js";
import type { Journal } from "./journal.js";
import { Judge, type WithheldTool } from "./judge.js";
import type { StandingPolicy } from "./standing.js";

/** What an overseer needs of its connection, beyond the public side. */
export interface Overseen {
  /** As the server gave it, before any rule. */
  listed(): Catalogue;
  tool(name: string): Tool | undefined;
  /** Stops the server, so that its next use starts it afresh. `how` ends the message that running calls get. */
  reset(how: string): void;
}

export interface Shared {
  readonly host: Host;
  readonly policy: StandingPolicy;
  readonly journal: Journal;
  /** Takes in any change to the files, and then calls `update` of every overseer. */
  refresh(): void;
  release(): void;
}

/** Applies the policy to one connection, and logs what happens to it. */
export class Overseer {
  /** The steps that go before and after a host's own. */
  readonly steps: { readonly first: Step; readonly last: Step };
  readonly #connection: Connection;
  readonly #overseen: Overseen;
  readonly #shared: Shared;
  readonly #confinement: Confinement;
  #judge: Judge;
  #trial: { index: number; argument: string } | undefined;
  #resolved: ResolvedServer | undefined;
  #startedUnder: string | undefined;
  #hasListed = false;
  #lastKnown: Catalogue = { notes: [] };

  constructor(connection: Connection, overseen: Overseen, shared: Shared) {
    this.#connection = connection;
    this.#overseen = overseen;
    this.#shared = shared;
    this.#judge = this.#newJudge();
    this.#confinement = new Confinement(connection.server, shared);
    const guard = guardStep({
      judge: () => {
        shared.refresh();
        return this.#judge;
      },
      liveListing: (name) => (this.#hasListed ? overseen.tool(name) : undefined),
    });
    this.steps = {
      first: shared.journal.step(() => this.#resolved?.redactor.redact, {
        isRemote: connection.server.definition.type !== "stdio",
      }),
      last: (call, next) => this.#confinement.explain(() => guard(call, next)),
    };
    this.#listen();
  }

  #listen(): void {
    const connection = this.#connection;
    logStates(connection, this.#shared.journal);
    connection.on("state", () => {
      if (connection.state !== "connected") this.#hasListed = false;
      if (connection.state !== "connected" && connection.state !== "connecting")
        this.#startedUnder = undefined;
    });
    connection.on("catalogue", (kind) => {
      if (kind === "tools") this.#lastKnown = this.#overseen.listed();
    });
  }

  /** What callers may see. */
  get catalogue(): Catalogue {
    return this.#judge.show(this.#overseen.listed());
  }

  /** What the server has listed, denied tools included. It is for a person, never for a model. */
  get listed(): Catalogue {
    return this.#overseen.listed();
  }

  /** The tools that `catalogue` leaves out, and why. */
  get withheld(): WithheldTool[] {
    return this.#judge.withheld(this.listed);
  }

  /** The entry with its variables filled in, and with those that the policy passes to it. */
  async fill(): Promise<FilledServer> {
    this.#shared.refresh();
    const [{ server }, trial] = [this.#connection, this.#trial];
    let { definition } = server;
    if (trial && definition.type === "stdio")
      definition = { ...definition, args: definition.args.with(trial.index, trial.argument) };
    return fillServer(trial ? { ...server, definition } : server, {
      ...this.#shared.host,
      inheritEnv: this.#inheritEnv(),
    });
  }

  /** The same, ready to start. */
  async resolve(): Promise<ResolvedServer> {
    return (await this.fill()).resolve();
  }

  /** Starts it from now on with one argument replaced, so that a pin can try a version before the entry has it. */
  tryArgument(index: number, argument: string): void {
    this.#trial = { index, argument };
  }

  /** How to start its process, if the policy confines it. */
  launch(resolved: ResolvedServer, signal: AbortSignal): Promise<Launch | undefined> {
    return this.#confinement.prepare(resolved, signal);
  }

  /** Whether it is reached in the process that all of the user's callers share. */
  get isShared(): boolean {
    const { server } = this.#connection;
    return server.definition.type === "stdio" && isShared(this.#shared.policy.reading.layers, server);
  }

  /** What its pin holds back, if it has one. It is for a person, never for a model. */
  get drift(): Drift | undefined {
    return this.#judge.drift(this.listed);
  }

  ruling(tool: Tool): Ruling {
    return this.#judge.byListing(tool);
  }

  /** Whether a tool of `catalogue` is also for this caller. */
  offers(caller: Caller, tool: RuledTool): boolean {
    const judge = this.#judge.forCaller(caller);
    return judge === this.#judge || judge.offers(tool);
  }

  /** Whether callers may not have a tool of that name. With no listing, only a rule for the name can tell. */
  withholds(name: string): boolean {
    const tool = this.#overseen.tool(name);
    return tool ? this.#judge.refusal(tool) !== undefined : this.deniesByName(name);
  }

  /** Whether it is denied however the server lists it, so that nothing need be started to find out. */
  deniesByName(name: string): boolean {
    return this.#judge.byName(name)?.verdict === "deny";
  }

  /** The tool, unless callers may not have it. Then it throws why. */
  admit(tool: Tool): Tool {
    const refusal = this.#judge.refusal(tool);
    if (refusal) throw refusal;
    return tool;
  }

  /** Throws if the server may not start. */
  beforeStart(resolved: ResolvedServer): void {
    this.#startedUnder = undefined;
    this.#resolved = resolved;
    this.#shared.refresh();
    this.#judge = this.#newJudge();
    this.#startedUnder = this.#startTerms();
    if (this.#judge.obstacle) throw this.#judge.obstacle;
  }

  /** The running server has listed its tools. */
  onListed(): void {
    const listed = this.#overseen.listed();
    logChanges(this.#connection.name, this.#lastKnown, listed, this.#shared.journal);
    this.#lastKnown = listed;
    this.#hasListed = true;
  }

  /** The policy has been read again. */
  update({ callersChanged }: { callersChanged: boolean }): void {
    const [connection, before] = [this.#connection, this.catalogue];
    this.#judge = this.#newJudge();
    const wasRefused = connection.error?.code === "POLICY_INVALID" && !this.#judge.obstacle;
    const isOutdated = this.#startedUnder !== undefined && this.#startedUnder !== this.#startTerms();
    if ((wasRefused || isOutdated) && connection.state !== "idle" && connection.state !== "disconnected")
      this.#overseen.reset("was stopped: the policy that it was started under has changed");
    const after = this.catalogue;
    for (const kind of ["tools", "prompts", "resources", "resourceTemplates"] as const) {
      const [old = [], current = []] = [before[kind], after[kind]];
      const isSame =
        old === current || (old.length === current.length && old.every((item, at) => item === current[at]));
      if (!isSame || (callersChanged && kind === "tools" && current.length > 0))
        connection.emit("catalogue", kind);
    }
  }

  close(): void {
    this.#shared.release();
  }

  #newJudge(): Judge {
    return new Judge(this.#connection.server, this.#shared.policy, this.#blockedFor());
  }

  /** An entry with variables can be judged only once they are filled in. */
  #blockedFor(): string | undefined {
    const { servers } = this.#shared.policy.reading;
    if (!servers.allow && !servers.deny) return undefined;
    const definition = this.#resolved?.asked ?? this.#connection.server.definition;
    const target = definition.type === "stdio" ? [definition.command, ...definition.args] : [definition.url];
    const isFinal = this.#resolved !== undefined || !target.some((word) => /\$\{|^~/.test(word));
    return isFinal ? blockReason(servers, definition) : undefined;
  }

  /** All of the policy that is fixed when a process starts. */
  #startTerms(): string {
    return JSON.stringify([
      this.#blockedFor(),
      this.#inheritEnv(),
      this.#confinement.layers(),
      this.isShared,
    ]);
  }

  #inheritEnv(): true | string[] {
    return inheritEnvOf(this.#shared.policy.reading.layers, this.#connection.name);
  }
}
