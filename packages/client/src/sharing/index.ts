export { forgetShare, readSharing, shareEntry, stopEntry, unshareEntry } from "./choosing.js";
export { listShared, stopShared } from "./processes.js";
export type { Selection, SharedProcess } from "./protocol.js";
