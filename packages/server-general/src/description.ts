import { describeServer } from "@mcpyard/server-kit/description";

/** The general server's flags and tools, without its code. */
export const generalDescription = describeServer({
  command: "serve",
  flags: {},
  tools: () => ({ readOnly: [], other: ["open"] }),
});
