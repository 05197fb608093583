export { type PolicyEditOptions, RECHECK_MS, setRules } from "./edit.js";
export { inheritEnvOf, type PolicyLayer, type PolicyScope } from "./layer.js";
export { blockReason, type ServerLists } from "./managed.js";
export { isPattern, matchesPattern } from "./pattern.js";
export {
  POLICY_VARIABLE,
  type PolicyOptions,
  type PolicyReading,
  policyEnv,
  policyError,
  readPolicy,
} from "./read.js";
export { keepLastGood } from "./reread.js";
export { type Restriction, readRestrictions } from "./restrictions.js";
export {
  describeRule,
  describeScope,
  listRules,
  type Rule,
  type RuledTool,
  type Ruling,
  ServerRules,
  VERDICTS,
  type Verdict,
} from "./rules.js";
