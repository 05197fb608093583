export { type CleanUp, type CleanUpOptions, cleanUpAfter } from "./clean-up.js";
export * from "./reexports.js";
export {
  findRemovable,
  forgetServer,
  type RemovableEntry,
  type Removal,
  type RemoveOptions,
} from "./remove.js";
export { couldBeCommitted, isIgnored } from "./repository.js";
export { type SaveOptions, type SaveResult, saveServer, saveServers } from "./save.js";
export { SecretMover, secretMoverFor } from "./secret-mover.js";
export {
  assertSecretName,
  listSecrets,
  MAX_SECRET_BYTES,
  readSecret,
  removeSecret,
  type SecretSource,
  storeSecret,
} from "./secrets.js";
export { findSwitchable, type SwitchOptions, setServerEnabled } from "./switch.js";

export { rejectEntry, resetChoices } from "./withdraw.js";
