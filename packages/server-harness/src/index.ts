export * from "./reexports.js";
export { createHarnessServer, type HarnessOptions } from "./server.js";
