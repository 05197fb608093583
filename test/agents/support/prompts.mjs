// Prompts that tell the mock model what to do. They are encoded, so that no agent's quoting changes them.

const encode = (order) => `order:${Buffer.from(JSON.stringify(order)).toString("base64url")}`;

export const prompts = {
  /** Answers `heard: ` and all that was said in this conversation so far. */
  say: (words) => encode({ say: words }),
  /** Calls each `[end of a tool's name, arguments]` in turn, then answers `tools said: ` and their results. */
  call: (...calls) => encode({ calls }),
  /** As `call`, but passes over the tools that it is not offered. */
  try: (...calls) => encode({ calls, skipsMissing: true }),
  /** Answers with status 400 and this message. */
  fail: (message) => encode({ fail: message }),
  /** Never answers. */
  hang: () => encode({ hang: true }),
};

export function ordersIn(text) {
  return [...text.matchAll(/order:(ey[\w-]+)/g)].map(([, encoded]) =>
    JSON.parse(Buffer.from(encoded, "base64url").toString()),
  );
}
