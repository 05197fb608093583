export { bringDataFromNpx } from "./data.js";
export { type DirectCommand, directCommand } from "./direct.js";
export { type InertProgram, inertProgram } from "./inert.js";
export type { InstallOptions, InstallProgress } from "./install.js";
