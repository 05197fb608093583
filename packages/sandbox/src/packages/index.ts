export type { InstallerOptions } from "./installer.js";
export { type PackageRequest, parsePackageRequest, runnerOf } from "./request.js";
export { withItsSources } from "./sources.js";
export { localCommand, localCopy, resolveVersion, runnerFolder } from "./version.js";
