/**
 * OpenTelemetry's SDK, set up from this process's `OTEL_*` variables. It registers nothing globally.
 *
 * @example
 * const telemetry = await startTelemetry();
 * const gateway = await createGateway({ telemetry });
 * await gateway.close();
 * await telemetry?.close();
 *
 * @module
 */
export { type RunningTelemetry, type StartTelemetryOptions, startTelemetry } from "./start.js";
