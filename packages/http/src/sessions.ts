import type { Channel } from "./channel.js";

const MAX_SESSIONS = 2_000;
const IDLE_MS = 3_600_000;

interface Session {
  channel: Channel;
  usedAt: number;
  timer: NodeJS.Timeout;
}

const isBusy = ({ channel }: Session) => channel.runningCalls > 0 || channel.openStreams > 0;

/** The sessions of older clients. Many never end theirs, so idle ones expire and give way to new ones. */
export class Sessions {
  readonly #byId = new Map<string, Session>();

  /** The new session's id, or none when every place is in use. */
  add(channel: Channel): string | undefined {
    if (this.#byId.size >= MAX_SESSIONS) {
      const idle = [...this.#byId].filter(([, session]) => !isBusy(session));
      if (idle.length === 0) return undefined;
      void this.end(idle.reduce((a, b) => (b[1].usedAt < a[1].usedAt ? b : a))[0]);
    }
    const id = crypto.randomUUID();
    const expire = () => {
      if (isBusy(session)) session.usedAt = Date.now();
      else if (Date.now() - session.usedAt >= IDLE_MS) void this.end(id);
    };
    const session = { channel, usedAt: Date.now(), timer: setInterval(expire, IDLE_MS / 4).unref() };
    this.#byId.set(id, session);
    return id;
  }

  use(id: string): Channel | undefined {
    const session = this.#byId.get(id);
    if (session) session.usedAt = Date.now();
    return session?.channel;
  }

  /** Whether there was such a session. */
  async end(id: string): Promise<boolean> {
    const session = this.#byId.get(id);
    this.#byId.delete(id);
    clearInterval(session?.timer);
    await session?.channel.close();
    return session !== undefined;
  }

  channels(): Channel[] {
    return [...this.#byId.values()].map((session) => session.channel);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byId.keys()].map((id) => this.end(id)));
  }
}
