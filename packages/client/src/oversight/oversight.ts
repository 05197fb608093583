import { type Host, resolveHost, YardError } from "@mcpyard/core";
import { type PolicyReading, policyError, type RuledTool } from "@mcpyard/policy";
import type { Tool } from "@modelcontextprotocol/client";
import { type Caller, isGuest } from "../calls/call.js";
import type { Connection } from "../connection.js";
import { errorForGuest, withoutSystemDetail } from "./discretion.js";
import { guardStep } from "./guard.js";
import { Journal } from "./journal.js";
import { Judge } from "./judge.js";
import type { OversightOptions } from "./options.js";
import { type Overseen, Overseer } from "./overseer.js";
import { StandingPolicy } from "./standing.js";

/** The server that rules and the log know the agent tools by. */
export const AGENT_TOOLS = "yard";

/** The rules, pins, sandboxes and log of one yard. */
export class Oversight {
  /** The steps that go before and after a host's own, in the call of an agent tool. */
  readonly agentToolSteps: Overseer["steps"];
  readonly #host: Host;
  readonly #policy: StandingPolicy;
  readonly #journal: Journal;
  readonly #overseers = new Map<Connection, Overseer>();
  readonly #byServer = new Map<string, Overseer>();
  readonly #onInstall: OversightOptions["onInstall"];
  #agentTools: Judge;

  constructor(given: OversightOptions) {
    this.#host = resolveHost(given);
    this.#onInstall = given.onInstall;
    const options = { ...given, ...this.#host };
    this.#policy = new StandingPolicy(options);
    this.#journal = new Journal(options, this.#policy.reading.project.root);
    this.#agentTools = new Judge({ name: AGENT_TOOLS }, this.#policy);
    this.agentToolSteps = {
      first: this.#journal.step(() => undefined),
      last: guardStep({
        judge: () => {
          this.refresh();
          return this.#agentTools;
        },
        liveListing: () => undefined,
      }),
    };
  }

  /** Every layer, as of the last look at the files. */
  get policy(): PolicyReading {
    return this.#policy.reading;
  }

  /** Why no call can run, while the policy cannot be read. */
  get error(): YardError | undefined {
    return policyError(this.policy);
  }

  /** Takes in any change to the policy's files. Without `atOnce`, it looks only every few milliseconds. */
  refresh({ atOnce = false } = {}): void {
    const before = this.policy.callerLayers;
    if (!this.#policy.refresh(atOnce)) return;
    const callersChanged = JSON.stringify(before) !== JSON.stringify(this.policy.callerLayers);
    this.#journal.forgetSettings();
    this.#agentTools = new Judge({ name: AGENT_TOOLS }, this.#policy);
    for (const overseer of [...this.#overseers.values()]) overseer.update({ callersChanged });
  }

  /** Whether an agent tool may be listed. */
  offersAgentTool(tool: Tool, caller?: Caller): boolean {
    return (caller ? this.#agentTools.forCaller(caller) : this.#agentTools).offers(tool);
  }

  /** Whether `callers` lets a caller see a listed tool, which has its server's own name here. */
  offers(caller: Caller | string | undefined, server: string, tool: RuledTool): boolean {
    if (caller === undefined || this.policy.callerLayers.length === 0) return true;
    const who: Caller = typeof caller === "string" ? { via: "host", name: caller } : caller;
    return this.#byServer.get(server)?.offers(who, tool) ?? false;
  }

  /** An error as that caller may read it. A guest or a named caller learns nothing of stderr, or of this machine. */
  errorFor(caller: Caller | string | undefined, error: unknown): unknown {
    if (!isGuest(caller)) return error;
    if (!(error instanceof YardError)) return withoutSystemDetail(error);
    // What is suggested for an unknown name may be a tool that is denied to this caller.
    const isRisky = error.code === "TOOL_UNKNOWN" && this.policy.callerLayers.length > 0;
    return isRisky ? new YardError(error.code, error.message) : errorForGuest(error);
  }

  /** The overseer of an open connection. */
  of(connection: Connection): Overseer | undefined {
    return this.#overseers.get(connection);
  }

  /** A tool that no listing shows, by the name that it would have, so that its call is refused and logged. */
  findWithheld(name: string, nameOf: (server: string, tool: string) => string) {
    for (const [{ name: server }, { listed, catalogue }] of this.#overseers) {
      const tool =
        listed === catalogue ? undefined : listed.tools?.find((one) => nameOf(server, one.name) === name);
      if (tool) return { server, tool: tool.name };
    }
    return undefined;
  }

  /** For a connection that is being made. */
  oversee(connection: Connection, overseen: Overseen): Overseer {
    const shared = {
      host: this.#host,
      policy: this.#policy,
      journal: this.#journal,
      refresh: () => this.refresh(),
      release: () => {
        this.#overseers.delete(connection);
        if (this.#byServer.get(connection.name) === overseer) this.#byServer.delete(connection.name);
      },
      onInstall: this.#onInstall,
    };
    const overseer: Overseer = new Overseer(connection, overseen, shared);
    this.#overseers.set(connection, overseer);
    this.#byServer.set(connection.name, overseer);
    return overseer;
  }
}
