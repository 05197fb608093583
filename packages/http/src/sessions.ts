import type { Channel } from "./channel.js";
import { type Admitted, whenRevoked } from "./identity.js";

const MAX_SESSIONS = 2_000;
/** So that one named caller cannot push out the others. */
const MAX_SESSIONS_EACH = 500;
const IDLE_MS = 3_600_000;

interface Session {
  channel: Channel;
  owner: string | undefined;
  release(): void;
  usedAt: number;
  timer: NodeJS.Timeout;
}

const isBusy = ({ channel }: Session) => channel.runningCalls > 0 || channel.openStreams > 0;

/** The sessions of older clients. Many never end theirs, so idle ones expire and give way to new ones. */
export class Sessions {
  readonly #byId = new Map<string, Session>();

  /** The new session's id, or none when every place is in use. */
  add(channel: Channel, sender: Admitted | undefined): string | undefined {
    const owner = sender?.key;
    const own = owner === undefined ? [] : [...this.#byId].filter(([, session]) => session.owner === owner);
    if (this.#byId.size >= MAX_SESSIONS || own.length >= MAX_SESSIONS_EACH) {
      const idle = (own.length >= MAX_SESSIONS_EACH ? own : [...this.#byId]).filter(
        ([, session]) => !isBusy(session),
      );
      if (idle.length === 0) return undefined;
      void this.end(idle.reduce((a, b) => (b[1].usedAt < a[1].usedAt ? b : a))[0]);
    }
    const id = crypto.randomUUID();
    const expire = () => {
      if (isBusy(session)) session.usedAt = Date.now();
      else if (Date.now() - session.usedAt >= IDLE_MS) void this.end(id);
    };
    const timer = setInterval(expire, IDLE_MS / 4).unref();
    const release = whenRevoked(sender, () => void this.end(id));
    const session = { channel, owner, release, usedAt: Date.now(), timer };
    this.#byId.set(id, session);
    return id;
  }

  /** To anyone but its owner, a session does not exist. */
  use(id: string, sender: Admitted | undefined): Channel | undefined {
    const session = this.#byId.get(id);
    if (!session || session.owner !== sender?.key) return undefined;
    session.usedAt = Date.now();
    return session.channel;
  }

  async end(id: string): Promise<void> {
    const session = this.#byId.get(id);
    this.#byId.delete(id);
    clearInterval(session?.timer);
    session?.release();
    await session?.channel.close();
  }

  channels(): Channel[] {
    return [...this.#byId.values()].map((session) => session.channel);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byId.keys()].map((id) => this.end(id)));
  }
}
