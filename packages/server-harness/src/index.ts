export { createHarnessServer, type HarnessOptions } from "./server.js";
