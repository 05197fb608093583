export type { Progress, UnpackOptions } from "./archive/contents.js";
export { planBundle } from "./install.js";
export type { Manifest, Setting } from "./manifest.js";
export type { BundlePlan, PlanOptions } from "./plan.js";
export * from "./reexports.js";
export type { SettingPrompt } from "./settings.js";
