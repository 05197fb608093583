import { ServerError } from "@mcpyard/client";
import { errorCode, isRecord } from "@mcpyard/core";
import {
  type Attributes,
  type Context,
  defaultTextMapSetter,
  type Histogram,
  type Meter,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";

/** In seconds, as the conventions advise. */
const BUCKETS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];

const w3c = new W3CTraceContextPropagator();

type Fields = Record<string, unknown>;

/** `base`, under the span that a `_meta` or a set of headers names, if it names one. */
export function contextIn(base: Context, carrier: Fields | undefined): Context {
  if (carrier?.traceparent === undefined) return base;
  const get = (fields: Fields, key: string) => (typeof fields[key] === "string" ? fields[key] : undefined);
  return w3c.extract(base, carrier, { get, keys: Object.keys });
}

export interface Operation {
  method: string;
  /** Looked for only when there are traces. */
  parent(): Context;
  /** The `_meta` that takes this span on to the next hop. Also only then. */
  carrier(): Fields | undefined;
  /** For the span alone, so callers may choose their values. */
  details(): Attributes;
  /** Asked at the end. Each value makes a series, so none may be of a caller's choosing. */
  labels(succeeded: boolean): Attributes;
}

/** One side of MCP's requests: each becomes a span and a duration. No argument, result or message is kept. */
export class Operations {
  readonly #kind: SpanKind;
  readonly #tracer: Tracer | undefined;
  readonly #duration: Histogram | undefined;

  constructor(side: "client" | "server", tracer: Tracer | undefined, meter: Meter | undefined) {
    this.#kind = side === "client" ? SpanKind.CLIENT : SpanKind.SERVER;
    this.#tracer = tracer;
    this.#duration = meter?.createHistogram(`mcp.${side}.operation.duration`, {
      unit: "s",
      description: `The duration of an MCP request, as its ${side} sees it`,
      advice: { explicitBucketBoundaries: BUCKETS },
    });
  }

  async record<Result>(operation: Operation, run: () => Result): Promise<Awaited<Result>> {
    const began = performance.now();
    const span = this.#start(operation);
    let failure: Attributes | undefined;
    try {
      const result = await run();
      if (isRecord(result) && result.isError === true) failure = { "error.type": "tool_error" };
      return result;
    } catch (error) {
      failure = failureOf(error);
      throw error;
    } finally {
      const { method } = operation;
      const labels: Attributes = { "mcp.method.name": method, ...operation.labels(!failure), ...failure };
      this.#duration?.record((performance.now() - began) / 1_000, labels);
      const target = labels["gen_ai.tool.name"] ?? labels["gen_ai.prompt.name"];
      if (target) span?.updateName(`${method} ${target}`);
      if (failure) span?.setStatus({ code: SpanStatusCode.ERROR });
      span?.setAttributes(labels).end();
    }
  }

  #start(operation: Operation) {
    if (!this.#tracer) return undefined;
    const parent = operation.parent();
    const options = { kind: this.#kind, attributes: operation.details() };
    const span = this.#tracer.startSpan(operation.method, options, parent);
    const carrier = operation.carrier();
    if (carrier) w3c.inject(trace.setSpan(parent, span), carrier, defaultTextMapSetter);
    return span;
  }
}

function failureOf(error: unknown): Attributes {
  const code =
    error instanceof ServerError ? error.rpc.code : (error as { code?: unknown } | undefined)?.code;
  if (typeof code !== "number") return { "error.type": errorCode(error) ?? "_OTHER" };
  // A server can make up any number of codes outside the protocol's own range.
  const known = code >= -32_768 && code <= -32_000 ? `${code}` : "_OTHER";
  return { "error.type": known, "rpc.response.status_code": known };
}
