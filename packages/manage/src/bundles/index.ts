export { removeBundle } from "./remove.js";
export { BundleStore, type InstallRecord, secretId } from "./store.js";
