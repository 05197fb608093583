import { createGeneralServer } from "@mcpyard/server-general";
import { generalDescription } from "@mcpyard/server-general/description";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { addServingOptions, type ServingFlags, serve } from "./serving.js";

export function define(command: Command, cli: Cli): void {
  addServingOptions(command, generalDescription).action((flags: ServingFlags) =>
    serve(createGeneralServer(cli), flags, cli),
  );
  addExamples(command, "serve", "serve --transport http --listen 127.0.0.1:7778");
}
