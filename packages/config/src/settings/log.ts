import { type HostOptions, quietly } from "@mcpyard/core";
import { valueAt } from "../sources/server-map.js";
import { readUserConfig } from "../sources/user-config.js";
import type { LogSettings } from "./policy.js";

const says = (value: unknown, flag: boolean) => value === flag || value === `${flag}`;

/** The user config's `log`. Whatever cannot be read has its default, which logs calls and no values. */
export function readLogSettings(options: HostOptions = {}): LogSettings {
  const log = quietly(() => valueAt(readUserConfig(options).value, ["log"]));
  return {
    enabled: !says(log, false) && !says(valueAt(log, ["enabled"]), false),
    arguments: says(valueAt(log, ["arguments"]), true),
  };
}
