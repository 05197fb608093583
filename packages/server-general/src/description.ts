import { describeServer } from "@mcpyard/server-kit/description";

export const generalDescription = describeServer({
  command: "serve",
  flags: {},
  tools: () => ({ readOnly: [], other: ["open"] }),
});
