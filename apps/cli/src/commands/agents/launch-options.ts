import { realpathSync } from "node:fs";
import type { LaunchOptions } from "@mcpyard/launcher";
import type { Cli } from "../../cli.js";

/** What the launcher needs from this program. */
export function launchOptions(cli: Cli): LaunchOptions {
  return {
    ...cli,
    // This very copy and this very Node, whatever the agent's PATH holds.
    mcpyardCommand: [process.execPath, realpathSync(process.argv[1] as string)],
    async knownTools(options) {
      const { openYard } = await import("@mcpyard/client");
      const yard = await openYard(options);
      const names = yard
        .connections()
        .flatMap(({ name, catalogue }) => (catalogue.tools ?? []).map((tool) => `${name}__${tool.name}`));
      await yard.close();
      return names.map((name) => name.replace(/[^\w-]/g, "_"));
    },
  };
}
