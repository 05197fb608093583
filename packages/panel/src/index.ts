export { openPanel, type PanelOptions } from "./open-panel.js";
export * from "./reexports.js";
export type { PanelInput } from "./terminal/keyboard.js";
export type { PanelOutput } from "./terminal/screen.js";
