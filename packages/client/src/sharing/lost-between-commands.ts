import { errorCode, YardError } from "@mcpyard/core";
import { LostState } from "../calls/lost-state.js";
import { quoted } from "../errors.js";
import type { CallOptions } from "../options.js";
import type { Sharing } from "./sharing.js";

type Who = CallOptions["caller"];

/** Also tells the command line of a shared server's loss, though that came while no command ran. */
export class LostBetweenCommands extends LostState {
  readonly #server: string;
  readonly #sharing: () => Sharing | undefined;

  constructor(server: string, sharing: () => Sharing | undefined) {
    super(server);
    this.#server = server;
    this.#sharing = sharing;
  }

  override beforeSending(caller: Who): void {
    super.beforeSending(caller);
    if (!this.#sharingFor(caller)?.noteCall()) return;
    this.onLost(new YardError("SERVER_EXITED", `${quoted(this.#server)} has ended since the last command`));
    super.beforeSending(caller);
  }

  override afterFailure(caller: Who, error: unknown): unknown {
    if (errorCode(error) === "SERVER_EXITED") this.#sharingFor(caller)?.forgetCalls();
    return super.afterFailure(caller, error);
  }

  #sharingFor(caller: Who): Sharing | undefined {
    return typeof caller === "object" && caller.via === "cli" ? this.#sharing() : undefined;
  }
}
