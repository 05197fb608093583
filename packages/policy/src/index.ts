export { matchesPattern } from "@mcpyard/core/names";
export { layersOfCaller, type RuledCaller, readCallers } from "./callers.js";
export { policyFaults } from "./check.js";
export { type Drift, departure, driftFrom, type Offer, type Pin, pinOf } from "./drift.js";
export { type PolicyEditOptions, setRules, setSandbox, setShare } from "./edit.js";
export { RECHECK_MS, untilInForce } from "./in-force.js";
export {
  inheritEnvOf,
  isShared,
  type PolicyLayer,
  type PolicyScope,
  type SandboxLayer,
  sandboxLayers,
} from "./layer.js";
export { blockReason, type ServerLists } from "./managed.js";
export { isLocalEntry, isOfOneProject, type Pinnable, type Pins, readPins, setPin } from "./pins.js";
export {
  POLICY_VARIABLE,
  type PolicyOptions,
  type PolicyReading,
  policyEnv,
  policyError,
  readPolicy,
} from "./read.js";
export * from "./reexports.js";
export { keepLastGood } from "./reread.js";
export { type Restriction, readRestrictions, restrictionsOf } from "./restrictions.js";
export { rivalRules } from "./rivals.js";
export {
  describeRule,
  describeScope,
  isPattern,
  listRules,
  type Rule,
  type RuledTool,
  type Ruling,
  ServerRules,
  VERDICTS,
  type Verdict,
} from "./rules.js";
