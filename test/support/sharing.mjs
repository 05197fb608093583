// A home whose servers are shared. Its background process is gone when the test ends.
import { readdirSync } from "node:fs";
import { listShared, stopShared } from "@mcpyard/client/sharing";
import { expect, onTestFinished } from "vitest";
import { sandbox } from "./index.mjs";
import { isRunning } from "./system.mjs";

/** `policy` adds to the user config's. `box.call` runs the CLI, and `box.processes` lists what is shared. */
export function sharingBox(mcpServers, policy = {}, box = sandbox()) {
  const shared = Object.keys(mcpServers).map((name) => [name, { share: true, ...policy[name] }]);
  box.write(box.userConfig, { mcpServers, policy: Object.fromEntries(shared) });
  const folder = box.path("~/.local/state/mcpyard/shared");
  const keepers = () =>
    (box.exists(folder) ? readdirSync(folder) : [])
      .flatMap((name) => /^keeper-\w+-(\d+)$/.exec(name)?.[1] ?? [])
      .map(Number)
      .filter(isRunning);
  onTestFinished(async () => {
    const running = keepers();
    await stopShared({}, box.host);
    await expect.poll(() => running.filter(isRunning)).toEqual([]);
  });
  return {
    ...box,
    folder,
    keepers,
    processes: () => listShared(box.host),
    /** Resolves to what a call has printed, which must succeed. */
    async call(words, options) {
      const { stdout, stderr, code } = await box.run(["call", ...words.split(" ")], options);
      expect(code, stderr).toBe(0);
      return stdout.trim();
    },
  };
}
