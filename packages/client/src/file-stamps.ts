export { FileStamps, statOf } from "@mcpyard/core";
