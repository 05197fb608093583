import { type Logger, printable } from "@mcpyard/core";

export type Signal = "TRACES" | "METRICS";
export type Exporter = "http/protobuf" | "http/json" | "prometheus";

/** The exporters read the process's own variables, so no others can be given. A blank one is unset. */
export function setting(name: string): string | undefined {
  return process.env[`OTEL_${name}`]?.trim() || undefined;
}

/** Unlike OpenTelemetry's default, there is none until an exporter or an endpoint is named. */
export function exportersOf(signal: Signal, logger: Logger): Exporter[] {
  if (setting("SDK_DISABLED")?.toLowerCase() === "true") return [];
  const otlp = (name: string) =>
    setting(`EXPORTER_OTLP_${signal}_${name}`) ?? setting(`EXPORTER_OTLP_${name}`);
  const names = setting(`${signal}_EXPORTER`) ?? (otlp("ENDPOINT") ? "otlp" : "none");
  return [...new Set(names.toLowerCase().split(/\s*,\s*/))].flatMap((name) => {
    const exporter = name === "otlp" ? (otlp("PROTOCOL")?.toLowerCase() ?? "http/protobuf") : name;
    if (exporter === "http/protobuf" || exporter === "http/json") return exporter;
    if (exporter === "prometheus" && signal === "METRICS") return exporter;
    if (name !== "none") {
      const choices = `otlp over http/protobuf or http/json${signal === "METRICS" ? ", or prometheus" : ""}`;
      logger.warn(`No ${signal.toLowerCase()} are exported by "${printable(exporter)}". Use ${choices}.`);
    }
    return [];
  });
}
