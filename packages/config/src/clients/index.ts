export { type BridgeTarget, bridgeArguments, bridgeTarget } from "./bridge-target.js";
export { clientConfig, clientConfigText, clientFormat, clientServerName, clientTitle } from "./document.js";
export {
  assertPlaceIsSafe,
  type ClientPlace,
  clientPlaces,
  type FoundServer,
  isInRepository,
  parseClientFile,
} from "./files.js";
export type { Format, Loss } from "./format.js";
export { CLIENTS, type ClientName } from "./formats/index.js";
export { fromClientEntry, type OurEntry } from "./from-client.js";
export { type HiddenSecret, hideSecrets } from "./hide-secrets.js";
export { FOLDER_VARIABLES, OWN_SERVER_VARIABLES } from "./own-variables.js";
export { type ClientEntry, toClientEntry } from "./to-client.js";
export { inlineToml } from "./toml.js";
export type { Surroundings } from "./write-text.js";
