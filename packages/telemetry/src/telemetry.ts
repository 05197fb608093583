import type { Step, Yard } from "@mcpyard/client";
import { VERSION } from "@mcpyard/core";
import type { ServerSpec } from "@mcpyard/server-kit";
import { context, type MeterProvider, type TracerProvider } from "@opentelemetry/api";
import { contextIn, Operations } from "./operations.js";
import { observed } from "./serving.js";

const SCOPE = "@mcpyard/telemetry";

/** Where spans and durations go. What is left out is not recorded. */
export interface TelemetryOptions {
  tracerProvider?: TracerProvider | undefined;
  meterProvider?: MeterProvider | undefined;
}

/** What `createGateway` takes as `telemetry`. Each half also works alone. */
export interface Telemetry {
  /** The same server, with a span and a duration for each request that it gets. Its tools must be a source. */
  observeServer(spec: ServerSpec): ServerSpec;
  /** Adds a span and a duration for each tool call that the yard makes. */
  observeYard(yard: Yard): void;
}

/** Records MCP requests by OpenTelemetry's conventions, and passes `traceparent` on in `_meta`. */
export function createTelemetry({ tracerProvider, meterProvider }: TelemetryOptions): Telemetry {
  const [tracer, meter] = [
    tracerProvider?.getTracer(SCOPE, VERSION),
    meterProvider?.getMeter(SCOPE, VERSION),
  ];
  const [serving, calling] = [
    new Operations("server", tracer, meter),
    new Operations("client", tracer, meter),
  ];
  return {
    observeServer: (spec) => observed(spec, serving),
    observeYard: (yard) => void yard.use(callStep(yard, calling)),
  };
}

function callStep(yard: Yard, operations: Operations): Step {
  return ({ server, tool, isAgentTool, meta }, next) => {
    const isListed = () =>
      isAgentTool || yard.findConnection(server)?.catalogue.tools?.some(({ name }) => name === tool);
    return operations.record(
      {
        method: "tools/call",
        parent: () => contextIn(context.active(), meta),
        carrier: () => meta,
        details: () => ({}),
        labels: () => ({
          "gen_ai.operation.name": "execute_tool",
          "peer.service": server,
          ...(isListed() && { "gen_ai.tool.name": tool }),
        }),
      },
      next,
    );
  };
}
