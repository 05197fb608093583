import type { Socket } from "node:net";
import { Link } from "../link.js";
import { type Order, PROTOCOL, type Selection, type Wanted } from "../protocol.js";
import { exitReport, HeldServer } from "./held-server.js";
import { LIMITS, MIB } from "./limits.js";
import type { CallerLink } from "./member.js";

/** How long it waits for the caller that started it. */
const FIRST_CALLER_MS = 10_000;

export interface KeeperOptions {
  version: string;
  /** What a caller must know, where no file's mode keeps other users out. */
  pass?: string | undefined;
  proof: string;
  idleMs: number;
  /** How long a first caller may leave the next step of its handshake undone, while others wait. */
  stalledMs: number;
  /** Its servers are gone, and it takes no more callers. */
  onRetired(): void;
}

/** Holds the user's shared servers, and brings each caller to the one that it wants. */
export class Keeper {
  readonly #options: KeeperOptions;
  readonly #held = new Map<string, HeldServer>();
  readonly #links = new Set<CallerLink>();
  /** Until a first caller has come, a mere listing must not end it. */
  #isAwaited = true;
  #retiring: Promise<void> | undefined;

  constructor(options: KeeperOptions) {
    this.#options = options;
    setTimeout(() => {
      this.#isAwaited = false;
      this.#retireIfEmpty();
    }, FIRST_CALLER_MS).unref();
  }

  accept(socket: Socket): void {
    const link: CallerLink = new Link(socket, LIMITS.requestMiB * MIB);
    this.#links.add(link);
    void link.closed.then(() => {
      this.#links.delete(link);
      this.#retireIfEmpty();
    });
    link.onTooLarge = () =>
      link.end({
        type: "overLimit",
        limit: `is shared, and so takes no request over ${LIMITS.requestMiB} MiB`,
      });
    link.onControl = (hello) => this.#greet(link, hello);
  }

  /** Stops every server, and only then lets waiting callers go, so that no successor meets a held port. */
  retire(how: string): Promise<void> {
    this.#retiring ??= Promise.all([...this.#held.values()].map((held) => held.stop(how))).then(() => {
      this.#options.onRetired();
      for (const link of this.#links) link.close();
    });
    return this.#retiring;
  }

  #retireIfEmpty(): void {
    if (!this.#isAwaited && this.#held.size + this.#links.size === 0) void this.retire("");
  }

  #greet(link: CallerLink, hello: Order): void {
    if (hello.type !== "hello" || hello.pass !== this.#options.pass) {
      link.close();
      return;
    }
    const { version, proof } = this.#options;
    const isNewer = `${hello.version ?? version}`.localeCompare(version, "en", { numeric: true }) > 0;
    if (hello.protocol !== PROTOCOL || isNewer) void this.retire("was stopped for an upgrade");
    if (this.#retiring) return;
    link.onControl = (order) => {
      link.onControl = () => {};
      this.#obey(link, order).catch(() => link.close());
    };
    link.send({ type: "welcome", proof });
  }

  async #obey(link: CallerLink, order: Order): Promise<void> {
    if (order.type === "attach") return this.#attach(link, order.wanted);
    if (order.type !== "list" && order.type !== "stop") return link.close();
    const chosen = this.#select(order.type === "stop" ? order.selection : {});
    const processes = chosen.map((held) => held.describe());
    if (order.type === "stop") await Promise.all(chosen.map((held) => held.stop("was stopped on request")));
    link.end({ type: "processes", processes });
  }

  #select({ name, scope, project, instance }: Selection): HeldServer[] {
    return [...this.#held.values()].filter(
      (held) =>
        (name ?? held.wanted.name) === held.wanted.name &&
        (scope ?? held.wanted.scope) === held.wanted.scope &&
        (project ?? held.wanted.project) === held.wanted.project &&
        (instance ?? held.instance) === held.instance,
    );
  }

  async #attach(link: CallerLink, wanted: Wanted): Promise<void> {
    this.#isAwaited = false;
    if (this.#links.size > LIMITS.connections)
      return link.end({
        type: "overLimit",
        limit: `cannot be reached: shared servers have their limit of ${LIMITS.connections} connections`,
      });
    while (link.isOpen && !this.#retiring) {
      const held = this.#held.get(wanted.key);
      if (held?.isOpen) return held.join(link);
      const { name, scope, project } = wanted;
      const namesakes = this.#select({ name, scope, project });
      // The process of an entry that has been edited since may hold a port or a lock that the new one needs.
      for (const other of held ? [] : namesakes) if (other.isOutdatedBy(wanted)) other.stopOnceUnused();
      const awaited = held ?? namesakes.find((other) => other.isEnding);
      if (!awaited) return this.#start(link, wanted, namesakes);
      await awaited.settle(this.#options.stalledMs);
    }
  }

  #start(link: CallerLink, wanted: Wanted, namesakes: HeldServer[]): void {
    if (this.#held.size >= LIMITS.servers) {
      link.end({
        type: "overLimit",
        limit: `cannot start: the limit of ${LIMITS.servers} shared servers run`,
      });
      return;
    }
    try {
      const held = new HeldServer(wanted, this.#options.idleMs, () => {
        this.#held.delete(wanted.key);
        this.#retireIfEmpty();
      });
      this.#held.set(wanted.key, held);
      const sibling = namesakes.findLast((other) => other.wanted.digest === wanted.digest);
      held.join(link, sibling && differences(sibling.wanted.traits, wanted.traits));
    } catch (error) {
      link.end(exitReport({ code: null, signal: null, error: error as Error }));
    }
  }
}

function differences(a: Wanted["traits"], b: Wanted["traits"]): string[] {
  return Object.keys({ ...a, ...b }).filter((trait) => a[trait] !== b[trait]);
}
