import type { YardError } from "@mcpyard/core";
import {
  type Drift,
  departure,
  describeRule,
  driftFrom,
  layersOfCaller,
  type Pin,
  type Pinnable,
  type PolicyLayer,
  type PolicyReading,
  policyError,
  type Rule,
  type RuledTool,
  type Ruling,
  ServerRules,
} from "@mcpyard/policy";
import type { Tool } from "@modelcontextprotocol/client";
import { type Caller, isGuest } from "../calls/call.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import { blockedError, deniedError, heldError } from "./refusals.js";

/** Callers choose the names, so the memory of them has a bound. */
const MAX_REMEMBERED = 10_000;

const HELD_BECAUSE = {
  new: "it is new since the server was pinned",
  changed: "it has changed since the server was pinned",
};

/** A tool that its server lists and callers do not see. */
export interface WithheldTool {
  readonly tool: string;
  /** The name to print. An agent may read that, and a held tool's name can be a sentence. */
  readonly label: string;
  readonly as: "denied" | "held";
  readonly reason: string;
}

/** What one reading of the policy means for one server. It is replaced when the files are read again. */
export class Judge {
  /** Why no call and no start may go ahead, if none may. */
  readonly obstacle: YardError | undefined;
  readonly pin: Pin | undefined;
  readonly #server: string;
  readonly #rules: ServerRules;
  readonly #showsNothing: boolean;
  readonly #callerLayers: readonly PolicyLayer[];
  readonly #withLayers: (layers: readonly PolicyLayer[]) => Judge;
  readonly #byCaller = new Map<string, { kind: Caller["kind"]; judge: Judge }>();
  /** Callers with the same layers share a judge, and so its memory of the tools. */
  readonly #byLayers = new Map<string, Judge>();
  readonly #byName = new Map<string, Ruling | undefined>();
  readonly #byListing = new WeakMap<Tool, { ruling: Ruling; withheld: WithheldTool | undefined }>();
  #drift: { listed: Catalogue; drift: Drift } | undefined;
  #shown: { listed: Catalogue; shown: Catalogue } | undefined;

  /** The agent tools have no scope, and so no pin. */
  constructor(
    server: Pinnable | { name: string },
    { reading, wasEverRead }: { reading: PolicyReading; wasEverRead: boolean },
    blockedFor?: string,
  ) {
    const { name } = server;
    const { pin, problem } = "scope" in server ? reading.pins.find(server) : {};
    const problems = problem ? [problem] : reading.problems;
    this.#server = name;
    this.#rules = new ServerRules(reading.layers, name);
    this.pin = pin;
    this.obstacle = blockedFor === undefined ? policyError({ problems }) : blockedError(name, blockedFor);
    this.#showsNothing = blockedFor !== undefined || !wasEverRead || problem !== undefined;
    this.#callerLayers = reading.callerLayers;
    this.#withLayers = (more) => {
      const layered = { ...reading, layers: [...reading.layers, ...more], callerLayers: [] };
      return new Judge(server, { reading: layered, wasEverRead }, blockedFor);
    };
  }

  /** With that caller's own rules on top. The owner, who has no name and is no guest, has none. */
  forCaller(caller: Caller): Judge {
    if (this.#callerLayers.length === 0 || !isGuest(caller)) return this;
    const { name = "", kind } = caller;
    const known = this.#byCaller.get(name);
    if (known && known.kind === kind) return known.judge;
    if (this.#byCaller.size >= MAX_REMEMBERED)
      for (const map of [this.#byCaller, this.#byLayers]) map.clear();
    const layers = layersOfCaller(this.#callerLayers, caller);
    const group = layers.map((layer) => this.#callerLayers.indexOf(layer)).join();
    const judge = layers.length === 0 ? this : (this.#byLayers.get(group) ?? this.#withLayers(layers));
    this.#byLayers.set(group, judge);
    this.#byCaller.set(name, { kind, judge });
    return judge;
  }

  /** Whether the rules let the tool be listed. */
  offers(tool: RuledTool): boolean {
    return (this.byName(tool.name) ?? this.#rules.decide(tool)).verdict !== "deny";
  }

  /** The ruling, if it does not depend on how the server lists the tool. */
  byName(name: string): Ruling | undefined {
    const known = this.#byName.get(name);
    if (known || this.#byName.has(name)) return known;
    const decided = this.#rules.decideByName(name);
    const ruling = this.pin && decided?.verdict === "allow" ? undefined : decided;
    if (this.#byName.size < MAX_REMEMBERED && name.length <= 256) this.#byName.set(name, ruling);
    return ruling;
  }

  byListing(tool: Tool): Ruling {
    return this.#consider(tool).ruling;
  }

  /** Why a listed tool is kept from callers, if it is. */
  refusal(tool: Tool): YardError | undefined {
    if (this.#showsNothing) return this.obstacle;
    const { ruling, withheld } = this.#consider(tool);
    if (!withheld) return undefined;
    const target = { server: this.#server, tool: tool.name };
    return withheld.as === "held"
      ? heldError(target, withheld.reason)
      : deniedError(target, ruling.rule as Rule);
  }

  withheld({ tools = [] }: Catalogue): WithheldTool[] {
    return tools.flatMap((tool) => this.#consider(tool).withheld ?? []);
  }

  /** A missing tool is left out of it, since a server may list less for a client that can do less. */
  drift(listed: Catalogue): Drift | undefined {
    if (!this.pin || !listed.tools) return undefined;
    if (this.#drift?.listed !== listed)
      this.#drift = { listed, drift: driftFrom(this.pin, listed, { ignoresMissing: true }) };
    return this.#drift.drift;
  }

  /** The catalogue without what callers may not see. It is the same object until either side changes. */
  show(listed: Catalogue): Catalogue {
    if (this.#shown?.listed !== listed) this.#shown = { listed, shown: this.#filter(listed) };
    return this.#shown.shown;
  }

  #filter(listed: Catalogue): Catalogue {
    const { pin } = this;
    if (this.#showsNothing) return { notes: [] };
    if (!pin && !this.#rules.restricts) return listed;
    const kept = listed.tools?.filter((tool) => !this.#consider(tool).withheld);
    const tools = kept?.length === listed.tools?.length ? listed.tools : kept;
    if (!pin) return tools === listed.tools ? listed : { ...listed, tools };
    const instructions = listed.instructions === pin.instructions ? listed.instructions : undefined;
    // Notes are not pinned, and they have the names of tools and can quote their schemas.
    return { ...listed, tools, instructions, notes: [] };
  }

  #consider(tool: Tool) {
    const known = this.#byListing.get(tool);
    if (known) return known;
    const ruling = this.#rules.decide(tool);
    const change = this.pin && departure(this.pin, tool);
    const label = change === "new" && !/^[\w.-]{1,40}$/.test(tool.name) ? "(unusual name)" : tool.name;
    const withheld: WithheldTool | undefined =
      ruling.verdict === "deny"
        ? { tool: tool.name, label, as: "denied", reason: describeRule(ruling.rule as Rule) }
        : change && { tool: tool.name, label, as: "held", reason: HELD_BECAUSE[change] };
    this.#byListing.set(tool, { ruling, withheld });
    return { ruling, withheld };
  }
}
