import type { YardError } from "@mcpyard/core";
import {
  describeRule,
  type PolicyReading,
  policyError,
  type Rule,
  type Ruling,
  ServerRules,
} from "@mcpyard/policy";
import type { Tool } from "@modelcontextprotocol/client";
import type { Catalogue } from "../catalogue/catalogue.js";
import { blockedError, deniedError } from "./refusals.js";

/** Callers choose the names, so the memory of them has a bound. */
const MAX_REMEMBERED = 10_000;

/** A tool that its server lists and callers do not see. */
export interface WithheldTool {
  readonly tool: string;
  readonly as: "denied";
  readonly reason: string;
}

/** What one reading of the policy means for one server. It is replaced when the policy changes. */
export class Judge {
  /** Why no call and no start may go ahead, if none may. */
  readonly obstacle: YardError | undefined;
  readonly #server: string;
  readonly #rules: ServerRules;
  readonly #showsNothing: boolean;
  readonly #byName = new Map<string, Ruling | undefined>();
  readonly #byListing = new WeakMap<Tool, Ruling>();
  #shown: { listed: Catalogue; shown: Catalogue } | undefined;

  constructor(
    server: string,
    { reading, wasEverRead }: { reading: PolicyReading; wasEverRead: boolean },
    blockedFor?: string,
  ) {
    this.#server = server;
    this.#rules = new ServerRules(reading.layers, server);
    this.obstacle = blockedFor === undefined ? policyError(reading) : blockedError(server, blockedFor);
    this.#showsNothing = blockedFor !== undefined || !wasEverRead;
  }

  /** The ruling, if it does not depend on how the server lists the tool. */
  byName(name: string): Ruling | undefined {
    const known = this.#byName.get(name);
    if (known || this.#byName.has(name)) return known;
    const ruling = this.#rules.decideByName(name);
    if (this.#byName.size < MAX_REMEMBERED && name.length <= 256) this.#byName.set(name, ruling);
    return ruling;
  }

  byListing(tool: Tool): Ruling {
    const ruling = this.#byListing.get(tool) ?? this.#rules.decide(tool);
    this.#byListing.set(tool, ruling);
    return ruling;
  }

  /** Why a listed tool is kept from callers, if it is. */
  refusal(tool: Tool): YardError | undefined {
    if (this.#showsNothing) return this.obstacle;
    const { verdict, rule } = this.byListing(tool);
    return verdict === "deny"
      ? deniedError({ server: this.#server, tool: tool.name }, rule as Rule)
      : undefined;
  }

  /** The catalogue without what callers may not see. It is the same object until either side changes. */
  show(listed: Catalogue): Catalogue {
    if (this.#shown?.listed !== listed) this.#shown = { listed, shown: this.#filter(listed) };
    return this.#shown.shown;
  }

  #filter(listed: Catalogue): Catalogue {
    if (this.#showsNothing) return { notes: [] };
    const tools =
      this.#rules.restricts && listed.tools?.filter((tool) => this.byListing(tool).verdict !== "deny");
    return tools && tools.length !== listed.tools?.length ? { ...listed, tools } : listed;
  }

  withheld({ tools = [] }: Catalogue): WithheldTool[] {
    return tools.flatMap((tool) => {
      const { verdict, rule } = this.byListing(tool);
      return verdict === "deny" ? { tool: tool.name, as: "denied", reason: describeRule(rule as Rule) } : [];
    });
  }
}
