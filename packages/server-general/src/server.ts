import { type HostOptions, resolveHost } from "@mcpyard/core";
import { openForUser } from "@mcpyard/core/opener";
import { createServer, defineTool, structuredResult, type YardServer } from "@mcpyard/server-kit";
import * as z from "zod/v4";
import { checkTarget } from "./target.js";

/** How the general server opens things. */
export interface GeneralOptions extends HostOptions {
  /** The program that opens things, with any leading arguments. Default: the system's. */
  opener?: readonly string[];
}

/** Serves the general tools. */
export function createGeneralServer(options: GeneralOptions = {}): YardServer {
  const host = resolveHost(options);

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
      await openForUser(target, host, options.opener);
      return structuredResult({ opened: target });
    },
  });
  return createServer({ name: host.app.name, tools: [open], logger: host.logger, app: host.app });
}
