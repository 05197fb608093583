import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { defineRule } from "./ruling.js";

export function define(command: Command, cli: Cli): void {
  defineRule(command, cli, "allow");
}
