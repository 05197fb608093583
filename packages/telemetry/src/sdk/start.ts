import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, type HostOptions, type Logger, printable, resolveHost } from "@mcpyard/core";
import type { ExportResult } from "@opentelemetry/core";
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from "@opentelemetry/resources";
import { MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { createTelemetry, type Telemetry } from "../telemetry.js";
import { type Exporter, exportersOf, setting } from "./settings.js";

/** A collector that is down must not keep the process from stopping. */
const FLUSH_MS = 2_000;
const DEFAULT_INTERVAL_MS = 60_000;

/** The service is named for `app`, unless `OTEL_SERVICE_NAME` is set. */
export interface StartTelemetryOptions extends Pick<HostOptions, "app" | "logger"> {
  /** False opens no port for Prometheus, as in a process that has only inherited its variables. Default: true. */
  listens?: boolean;
}

/** Telemetry that is being exported. */
export interface RunningTelemetry extends Telemetry {
  /** Sends what is left, for at most two seconds, and frees the port. */
  close(): Promise<void>;
}

/** Starts the exporters that the variables name. With none, it resolves to `undefined`. */
export async function startTelemetry(
  options: StartTelemetryOptions = {},
): Promise<RunningTelemetry | undefined> {
  const { app, logger } = resolveHost(options);
  const [traces, metrics] = [exportersOf("TRACES", logger), exportersOf("METRICS", logger)];
  const pushed = metrics.filter((exporter) => exporter !== "prometheus");
  const isScraped = metrics.includes("prometheus") && options.listens !== false;
  if (traces.length + pushed.length === 0 && !isScraped) return undefined;

  const scraped = isScraped ? await (await import("./prometheus.js")).listenForScrapes(logger) : undefined;
  const resource = defaultResource()
    .merge(
      resourceFromAttributes({
        "service.name": app.name,
        "service.version": app.version,
        "service.instance.id": crypto.randomUUID(),
      }),
    )
    .merge(detectResources({ detectors: [envDetector] }));
  const spanProcessors = await Promise.all(traces.map((exporter) => spanProcessor(exporter, logger)));
  const readers = [
    ...(scraped ? [scraped.reader] : []),
    ...(await Promise.all(pushed.map((exporter) => metricReader(exporter, logger)))),
  ];
  const tracerProvider =
    traces.length > 0 ? new BasicTracerProvider({ resource, spanProcessors }) : undefined;
  const meterProvider = readers.length > 0 ? new MeterProvider({ resource, readers }) : undefined;
  return {
    ...createTelemetry({ tracerProvider, meterProvider }),
    async close() {
      scraped?.close();
      const flushed = Promise.allSettled([tracerProvider?.shutdown(), meterProvider?.shutdown()]);
      await Promise.race([flushed, sleep(FLUSH_MS, undefined, { ref: false })]);
    },
  };
}

async function spanProcessor(protocol: Exporter, logger: Logger) {
  const { OTLPTraceExporter } = await (protocol === "http/json"
    ? import("@opentelemetry/exporter-trace-otlp-http")
    : import("@opentelemetry/exporter-trace-otlp-proto"));
  return new BatchSpanProcessor(reporting(new OTLPTraceExporter(), "Traces", logger));
}

async function metricReader(protocol: Exporter, logger: Logger) {
  const { OTLPMetricExporter } = await (protocol === "http/json"
    ? import("@opentelemetry/exporter-metrics-otlp-http")
    : import("@opentelemetry/exporter-metrics-otlp-proto"));
  const interval = Number(setting("METRIC_EXPORT_INTERVAL"));
  return new PeriodicExportingMetricReader({
    exporter: reporting(new OTLPMetricExporter(), "Metrics", logger),
    exportIntervalMillis: interval > 0 ? interval : DEFAULT_INTERVAL_MS,
  });
}

/** Says once for each outage that exports fail, which the SDK would tell only a global logger. */
function reporting<Exporting extends { export(items: never, done: (result: ExportResult) => void): void }>(
  exporter: Exporting,
  what: string,
  logger: Logger,
): Exporting {
  const send = exporter.export.bind(exporter);
  let isFailing = false;
  exporter.export = (items, done) =>
    send(items, (result) => {
      if (result.error && !isFailing)
        logger.warn(printable(`${what} cannot be exported: ${errorMessage(result.error)}`));
      isFailing = result.error !== undefined;
      done(result);
    });
  return exporter;
}
