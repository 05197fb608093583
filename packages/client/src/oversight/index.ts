export type { WithheldTool } from "./judge.js";
export { loosenedByAdding, loosenedByLeaving } from "./loosening.js";
export { type PinOptions, type PinPlan, planPin } from "./pinning.js";
export { removeSandbox, type SandboxStatus, sandboxStatus, widenSandbox } from "./sandboxing.js";
