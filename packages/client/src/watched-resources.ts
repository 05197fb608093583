import type { Session } from "./session/session.js";

/** The resources that a host watches on one server. Each new session subscribes to them again. */
export class WatchedResources {
  readonly #byUri = new Map<string, { watchers: number; stop: (() => void) | undefined }>();
  #session: Session | undefined;

  get isEmpty(): boolean {
    return this.#byUri.size === 0;
  }

  /** The last session's subscriptions have ended with it. */
  moveTo(session: Session | undefined): void {
    this.#session = session;
    for (const [uri, watched] of this.#byUri) watched.stop = session?.watchResource(uri);
  }

  add(uri: string): () => void {
    const watched = this.#byUri.get(uri) ?? { watchers: 0, stop: this.#session?.watchResource(uri) };
    let isWatching = true;
    watched.watchers++;
    this.#byUri.set(uri, watched);
    return () => {
      if (isWatching && --watched.watchers === 0 && this.#byUri.delete(uri)) watched.stop?.();
      isWatching = false;
    };
  }
}
