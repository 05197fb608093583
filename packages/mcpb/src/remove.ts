export { removeBundle } from "@mcpyard/manage/bundles";
