import { type Env, errorCode, errorMessage } from "@mcpyard/core";
import { errorResult, type ToolDefinition } from "@mcpyard/server-kit";
import type { Tool } from "@modelcontextprotocol/server";
import type { CheckedTool } from "./definition.js";
import { expandHeaders } from "./headers.js";
import { requestBuilder } from "./request.js";
import { resultOf } from "./result.js";
import { send } from "./send.js";
import { urlTemplate } from "./url-template.js";
import type { Validator } from "./validator.js";

export interface Surroundings {
  env: Env;
  fetch: typeof fetch;
  timeoutSeconds: number;
  compile(tool: CheckedTool): Validator;
}

export function httpTool(
  tool: CheckedTool,
  { env, fetch, timeoutSeconds, compile }: Surroundings,
): ToolDefinition {
  const template = urlTemplate(tool);
  const buildRequest = requestBuilder(tool, template);
  const { headers, redactor } = expandHeaders(tool, env);
  const validate = compile(tool);
  const { name, description, method } = tool;
  const readOnlyHint = method === "GET";
  return {
    listing: {
      name,
      description,
      inputSchema: tool.inputSchema as Tool["inputSchema"],
      annotations: {
        readOnlyHint,
        idempotentHint: method !== "POST" && method !== "PATCH",
        openWorldHint: true,
      },
    },
    async run(args, call) {
      const problem = validate(args);
      if (problem) return errorResult(`Invalid arguments for ${name}: ${problem}`);
      const request = buildRequest(args);
      const forwarded = tool.forwardHeaders.flatMap((header) => {
        const value = call.header(header);
        return value === undefined ? [] : [[header.toLowerCase(), value]];
      });

      const abort = new AbortController();
      const cancel = () => abort.abort(new Error("cancelled"));
      const expire = () => abort.abort(new Error(`timed out after ${timeoutSeconds} s`));
      const timer = setTimeout(expire, timeoutSeconds * 1000);
      if (call.signal.aborted) cancel();
      call.signal.addEventListener("abort", cancel);
      try {
        const response = await send(
          fetch,
          request,
          Object.fromEntries([...forwarded, ...headers]),
          abort.signal,
        );
        return await resultOf(response, template.origin, redactor.redactKnown);
      } catch (error) {
        // Only the origin is named, since a path or query can be a secret. A service may echo a header, too.
        const cause = redactor.redactKnown(causeOf(error));
        return errorResult(`${method} to ${template.origin} failed: ${cause}`);
      } finally {
        clearTimeout(timer);
        call.signal.removeEventListener("abort", cancel);
      }
    },
  };
}

/** `fetch` says only that it failed, and keeps the reason in `cause`. */
function causeOf(error: unknown): string {
  const cause = (error instanceof TypeError && error.cause) || error;
  return errorCode(cause) === "ECONNREFUSED" ? "connection refused (ECONNREFUSED)" : errorMessage(cause);
}
