export { type Captured, type CaptureOptions, captureShell } from "./capture.js";
export { descendantsOf } from "./descendants.js";
export { RELIST, relistPlaceholders, SYSTEM_SHELL } from "./git-exclude.js";
export { type Exit, type GroupOptions, type ProcessGroup, type StopOptions, spawnGroup } from "./group.js";

export { findProgram, installedFirst } from "./programs.js";
