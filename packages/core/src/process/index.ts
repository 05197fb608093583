export { type Exit, type ProcessGroup, type StopOptions, spawnGroup } from "./group.js";
