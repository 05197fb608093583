export { type Callers, callersSchema } from "./callers.js";
export { logProblems } from "./check.js";
export { readLogSettings } from "./log.js";
export {
  type LogSettings,
  type Policy,
  policySchema,
  type ServerPolicy,
  serverPolicySchema,
} from "./policy.js";
export {
  findProfile,
  type ProfileStatus,
  readUserSettings,
  settingsError,
  type UserSettings,
  type UserSettingsOptions,
} from "./read.js";
export {
  choiceSchema,
  DEFAULT_SKILLS_FOLDER,
  type HarnessSettings,
  type McpSettings,
  mcpSettingsSchema,
  type Profile,
  profilesSchema,
} from "./schema.js";
