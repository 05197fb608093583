import { defaultOpener, type HostOptions, resolveHost } from "@mcpyard/core";
import { createServer, defineTool, structuredResult, type YardServer } from "@mcpyard/server-kit";
import * as z from "zod/v4";
import { runOpener } from "./opener.js";
import { checkTarget } from "./target.js";

export interface GeneralOptions extends HostOptions {
  /** The program that opens things, with any leading arguments. Default: the system's. */
  opener?: readonly string[];
}

/** Serves the general tools. */
export function createGeneralServer(options: GeneralOptions = {}): YardServer {
  const host = resolveHost(options);
  const { opener = defaultOpener(process.platform) } = options;
  const open = defineTool({
    name: "open",
    description: "Shows the user a web page, a mail draft, a file or a folder, in their default application.",
    annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
    input: z.object({
      path: z
        .string()
        .min(1)
        .max(32_000)
        .describe("An http, https or mailto URL, or an existing file or folder"),
    }),
    async run({ path }) {
      const target = checkTarget(path, host, process.platform);
      await runOpener(opener, target, host);
      return structuredResult({ opened: target });
    },
  });
  return createServer({ name: "mcpyard", tools: [open], logger: host.logger });
}
