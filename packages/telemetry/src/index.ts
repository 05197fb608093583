/**
 * Traces and metrics for a gateway, through providers of your own. It registers nothing globally.
 *
 * @example
 * const telemetry = createTelemetry({ tracerProvider: trace.getTracerProvider() });
 * const gateway = await createGateway({ telemetry });
 *
 * @module
 */

export * from "./reexports.js";
export { createTelemetry, type Telemetry, type TelemetryOptions } from "./telemetry.js";
