export { addToSetting, type SettingChange, type SettingOptions, setSetting, unsetSetting } from "./edit.js";
export { type SettingKey, settingKeys } from "./keys.js";
export { listSettings, showSetting } from "./read.js";
