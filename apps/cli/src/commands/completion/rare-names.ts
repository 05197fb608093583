// Loaded lazily in place of the packages' own entries, which would keep every export of theirs in the bundle.
export { SCOPES } from "@mcpyard/config";
export { listSecrets } from "@mcpyard/manage";
export { settingKeys } from "@mcpyard/manage/settings";
