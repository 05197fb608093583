export { createGeneralServer, type GeneralOptions } from "./server.js";
