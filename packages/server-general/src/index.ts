export * from "./reexports.js";
export { createGeneralServer, type GeneralOptions } from "./server.js";
