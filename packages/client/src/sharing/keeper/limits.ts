export const MIB = 2 ** 20;

export const LIMITS = {
  servers: 256,
  connections: 2_048,
  requestMiB: 128,
  /** Of a server's messages, unless the caller that starts it allows more. */
  messageMiB: 64,
  /** What a server or a caller may leave unread. */
  unreadMiB: 128,
  /** The rest are for each caller. */
  requests: 10_000,
  subscriptions: 10_000,
  tasks: 10_000,
  questions: 1_000,
};
