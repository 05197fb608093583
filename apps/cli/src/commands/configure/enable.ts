import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { defineSwitch } from "./switching.js";

export function define(command: Command, cli: Cli): void {
  defineSwitch(command, cli, true);
}
