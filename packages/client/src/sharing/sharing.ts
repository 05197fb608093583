import type { ResolvedServer } from "@mcpyard/config";
import { untilAborted } from "@mcpyard/core";
import type { PolicyReading } from "@mcpyard/policy";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Settings } from "../options.js";
import type { Target } from "../session/target.js";
import { forgetCalls, noteCall } from "./calls-made.js";
import { sharingFolder } from "./place.js";
import { stopShared } from "./processes.js";
import { SharedProgram } from "./shared-program.js";
import { asShared, wantedFor } from "./wanted.js";

/** One start of a connection to a shared server. */
export class Sharing {
  readonly #server: ApprovedServer;
  readonly #settings: Settings;
  readonly #layers: PolicyReading["layers"];
  #last: { key: string; program: SharedProgram } | undefined;

  constructor(server: ApprovedServer, settings: Settings, { layers }: PolicyReading) {
    this.#server = server;
    this.#settings = settings;
    this.#layers = layers;
  }

  /** The entry as it runs for all of its callers. */
  adapt(resolved: ResolvedServer): ResolvedServer {
    return asShared({ server: this.#server, settings: this.#settings, resolved });
  }

  attach(target: Omit<Target, "startProgram">): SharedProgram {
    const wanted = wantedFor(target, target.launch, this.#layers);
    this.#last = { key: wanted.key, program: new SharedProgram(target, wanted) };
    return this.#last.program;
  }

  /** Does the handshake once the process is there. Only its first caller has to find out which revision it speaks. */
  async open<Opened>(
    handshake: (skipProbe: boolean) => Promise<Opened>,
    skipProbe: boolean,
    signal: AbortSignal,
  ): Promise<Opened> {
    // The handshake reports an abort, and tidies up after it.
    await untilAborted(Promise.resolve(this.#last?.program.attached), signal).catch(() => {});
    const era = this.#attachment?.era;
    const opened = await handshake(era ? era === "legacy" : skipProbe);
    this.#last?.program.markOpened();
    return opened;
  }

  /** Stops the very process that it reached. One that another caller has started since is left alone. */
  async stopProcess(): Promise<void> {
    const instance = this.#attachment?.instance;
    const { host, log } = this.#settings;
    if (instance) await stopShared({ name: this.#server.name, instance }, { ...host, log });
  }

  /** Records a call of the command line's. Returns whether its last one went to a process that has been lost since. */
  noteCall(): boolean {
    const [key = "", instance] = [this.#last?.key, this.#attachment?.instance];
    return instance !== undefined && noteCall(this.#folder, this.#server.name, key, instance);
  }

  /** The command line has seen the process end. */
  forgetCalls(): void {
    forgetCalls(this.#folder, this.#server.name, this.#last?.key);
  }

  get #attachment() {
    return this.#last?.program.attachment;
  }

  get #folder(): string {
    return sharingFolder(this.#settings.host);
  }
}
