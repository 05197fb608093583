import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { errorMessage, isLoopback, type Logger, printable, YardError } from "@mcpyard/core";
import { PrometheusExporter } from "@opentelemetry/exporter-prometheus";
import { setting } from "./settings.js";

/** The exporter's own listener would take every interface, and tell nobody if it could not listen. */
export async function listenForScrapes(logger: Logger) {
  const host = setting("EXPORTER_PROMETHEUS_HOST")?.replace(/^\[|\]$/g, "") ?? "127.0.0.1";
  const port = setting("EXPORTER_PROMETHEUS_PORT") ?? "9464";
  const hostname = host.includes(":") ? `[${host}]` : host;
  const reader = new PrometheusExporter({ preventServerStart: true });
  const http = createServer((request, response) => {
    // A page can point its own name at loopback.
    const asked = request.headers.host?.replace(/:\d+$/, "") ?? "";
    if (isLoopback(hostname) && !isLoopback(asked)) response.writeHead(403).end();
    else if (request.url?.split("?")[0] !== "/metrics") response.writeHead(404).end();
    else reader.getMetricsRequestHandler(request, response);
  });
  try {
    await once(http.listen({ host, port: Number(port) }), "listening");
  } catch (cause) {
    const message = printable(`Cannot serve metrics on ${hostname}:${port}: ${errorMessage(cause)}`);
    throw new YardError("LISTEN_FAILED", message, {
      cause,
      hint: "Give each process an OTEL_EXPORTER_PROMETHEUS_PORT of its own.",
    });
  }
  logger.info(`Metrics are at http://${hostname}:${(http.address() as AddressInfo).port}/metrics`);
  return { reader, close: () => http.close().closeAllConnections() };
}
