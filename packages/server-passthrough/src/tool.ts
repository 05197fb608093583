import { type Env, errorCode, errorMessage } from "@mcpyard/core";
import { errorResult, type ToolDefinition } from "@mcpyard/server-kit";
import type { JsonSchemaType, Tool } from "@modelcontextprotocol/server";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import { type CheckedTool, invalidTool } from "./definition.js";
import { expandHeaders } from "./headers.js";
import { requestBuilder } from "./request.js";
import { resultOf } from "./result.js";
import { send } from "./send.js";
import { urlTemplate } from "./url-template.js";

export interface Surroundings {
  env: Env;
  fetch: typeof fetch;
  timeoutSeconds: number;
  validators: AjvJsonSchemaValidator;
}

export function httpTool(
  tool: CheckedTool,
  { env, fetch, timeoutSeconds, validators }: Surroundings,
): ToolDefinition {
  const template = urlTemplate(tool);
  const buildRequest = requestBuilder(tool, template);
  const { headers, secrets } = expandHeaders(tool, env);
  const validate = compile(tool, validators);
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
      const { valid, errorMessage: problems } = validate(args);
      if (!valid) return errorResult(`Invalid arguments for ${name}: ${problems}`);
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
        return await resultOf(response, template.origin);
      } catch (error) {
        // Only the origin is named, since a path or query can be a secret. A service may echo a header, too.
        const cause = secrets.reduce((text, secret) => text.replaceAll(secret, "***"), causeOf(error));
        return errorResult(`${method} to ${template.origin} failed: ${cause}`);
      } finally {
        clearTimeout(timer);
        call.signal.removeEventListener("abort", cancel);
      }
    },
  };
}

function compile(tool: CheckedTool, shared: AjvJsonSchemaValidator) {
  // A validator takes two schemas with the same `$id` for one.
  const validators = tool.inputSchema.$id ? new AjvJsonSchemaValidator() : shared;
  try {
    return validators.getValidator(tool.inputSchema as JsonSchemaType);
  } catch (error) {
    throw invalidTool(tool, `inputSchema: ${errorMessage(error)}`);
  }
}

/** `fetch` says only that it failed, and keeps the reason in `cause`. */
function causeOf(error: unknown): string {
  const cause = (error instanceof TypeError && error.cause) || error;
  return errorCode(cause) === "ECONNREFUSED" ? "connection refused (ECONNREFUSED)" : errorMessage(cause);
}
