export { type DoctorOptions, diagnose } from "./diagnose.js";
export { bridgesTo, type Route, routesTo } from "./reach.js";
export * from "./reexports.js";
export type { Checkup, FileReport, Finding, FindingKind, Report, ServerReport, Severity } from "./report.js";
