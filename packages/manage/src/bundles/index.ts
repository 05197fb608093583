export { removeBundle } from "./remove.js";
export { BundleStore, type InstallRecord, secretId, secretIdsOf } from "./store.js";
