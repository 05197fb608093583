import { type HostOptions, resolveHost, YardError } from "@mcpyard/core";
import { createServer, type YardServer } from "@mcpyard/server-kit";
import { checkTool, invalidTool, type PassthroughTool } from "./definition.js";
import { nodeFetch } from "./encoding.js";
import { secretsOf } from "./headers.js";
import { httpTool } from "./tool.js";
import { schemaCompiler } from "./validator.js";

const MAX_TIMEOUT_SECONDS = 86_400;

/** The tools to serve, and how their endpoints are called. */
export interface PassthroughOptions extends HostOptions {
  tools: readonly PassthroughTool[];
  /** For a whole call, its redirects and its body included. Default: 300. */
  timeoutSeconds?: number;
  /** Default: Node's own, which ignores the proxy variables and gives up after five quiet minutes. */
  fetch?: typeof fetch;
}

/** Serves HTTP requests as tools. Throws `TOOL_INVALID` for a bad or duplicate definition. */
export function createPassthroughServer(options: PassthroughOptions): YardServer {
  const { env, logger, app } = resolveHost(options);
  const { timeoutSeconds = 300 } = options;
  if (!(timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS)) {
    throw new YardError(
      "OPTION_INVALID",
      `The timeout must be above 0 and at most ${MAX_TIMEOUT_SECONDS} seconds`,
    );
  }
  const tools = options.tools.map(checkTool);
  const names = new Set<string>();
  for (const tool of tools) {
    if (names.has(tool.name)) throw invalidTool(tool, "it is a duplicate: another tool has that name");
    names.add(tool.name);
  }

  const surroundings = { env, fetch: options.fetch ?? nodeFetch, timeoutSeconds, compile: schemaCompiler() };
  const hasHeaders = tools.some((tool) => Object.keys(tool.headers).length > 0);
  const hasSecret = tools.some((tool) => secretsOf(tool).length > 0);
  return createServer({
    name: `${app.name}-passthrough`,
    app,
    tools: tools.map((tool) => httpTool(tool, surroundings)),
    needsToken: hasHeaders
      ? "its tools send configured headers, which may be credentials"
      : hasSecret
        ? "a tool's URL or body holds a secret"
        : undefined,
    logger,
  });
}
