export { clientConfig, clientConfigText, clientServerName } from "./document.js";
export type { Loss } from "./format.js";
export { CLIENTS, type ClientName } from "./formats/index.js";
export { fromClientEntry, type OurEntry } from "./from-client.js";
export { type ClientEntry, toClientEntry } from "./to-client.js";
export { inlineToml } from "./toml.js";
export type { Surroundings } from "./write-text.js";
