import { isRecord } from "@mcpyard/core";
import type { Call, Handler, ServerSpec, ToolSource } from "@mcpyard/server-kit";
import { type Attributes, context } from "@opentelemetry/api";
import { contextIn, type Operations } from "./operations.js";

const MAX_DETAIL = 256;
/** Of the methods that are relayed as they come. A client can make up any number of others. */
const RELAYED = /^tasks\/(get|result|list|cancel|update)$/;

type Params = { name?: unknown; _meta?: unknown };

/** The same server, with each request recorded. */
export function observed(spec: ServerSpec, operations: Operations): ServerSpec {
  function record<Given extends object, Result>(
    method: string,
    handler: Handler<Given, Result>,
    target: (name: string, succeeded: boolean) => Attributes | undefined = () => undefined,
  ): Handler<Given, Result> {
    return (params, call) => {
      const { name, _meta } = params as Params;
      const meta = isRecord(_meta) ? _meta : undefined;
      let passed = params;
      return operations.record(
        {
          method,
          parent: () => contextIn(context.active(), meta?.traceparent ? meta : traceHeaders(call)),
          carrier() {
            const own = { ...meta };
            passed = { ...params, _meta: own };
            return own;
          },
          details: () => detailsOf(call),
          labels: (succeeded) => ({
            "network.transport": call.transport === "http" ? "tcp" : "pipe",
            ...target(`${name}`, succeeded),
          }),
        },
        () => handler(passed, call),
      );
    };
  }

  const { tools, prompts, resources, complete, relay } = spec;
  const ofSource = (source: ToolSource): ToolSource => ({
    ...source,
    list: record("tools/list", source.list),
    call: record("tools/call", source.call, (name) => ({
      "gen_ai.operation.name": "execute_tool",
      ...(source.find?.(name) && { "gen_ai.tool.name": name }),
    })),
  });
  return {
    ...spec,
    tools: tools && "list" in tools ? ofSource(tools) : tools,
    prompts: prompts && {
      list: record("prompts/list", prompts.list),
      get: record("prompts/get", prompts.get, (name, succeeded) =>
        succeeded ? { "gen_ai.prompt.name": name } : {},
      ),
    },
    resources: resources && {
      ...resources,
      list: record("resources/list", resources.list),
      templates: resources.templates && record("resources/templates/list", resources.templates),
      read: record("resources/read", resources.read),
    },
    complete: complete && record("completion/complete", complete),
    relay: relay && {
      ...relay,
      async greet(offered, call, own) {
        const { method, _meta } = call.context.mcpReq;
        return record(method, () => relay.greet(offered, call, own))({ _meta }, call);
      },
      async request({ method, params = {} }, call) {
        const send = (passed: typeof params) => relay.request({ method, params: passed }, call);
        return record(RELAYED.test(method) ? method : "_OTHER", send)(params, call);
      },
    },
  };
}

function traceHeaders(call: Call) {
  return { traceparent: call.header("traceparent"), tracestate: call.header("tracestate") };
}

function detailsOf({ context: { http } }: Call): Attributes {
  return { "enduser.id": http?.authInfo?.clientId.slice(0, MAX_DETAIL) };
}
