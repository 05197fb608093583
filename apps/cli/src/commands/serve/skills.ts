import { createSkillsServer, parseRoot } from "@mcpyard/server-skills";
import { skillsDescription } from "@mcpyard/server-skills/description";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { addServingOptions, asUsageError, type ServingFlags, serve } from "./serving.js";

interface Flags extends ServingFlags {
  skillDir?: string[];
  promptDir?: string[];
}

export function define(command: Command, cli: Cli): void {
  addServingOptions(command, skillsDescription).action(async (flags: Flags) => {
    const server = await asUsageError(() =>
      createSkillsServer({
        ...cli,
        skillDirs: flags.skillDir?.map(parseRoot),
        promptDirs: flags.promptDir?.map(parseRoot),
      }),
    );
    await serve(server, flags, cli);
  });
  addExamples(
    command,
    "skills --skill-dir ~/.claude/skills --prompt-dir ./prompts",
    `skills --skill-dir '{"dir":"~/skills","ignore":["drafts"]}'`,
    "skills --transport http --listen 127.0.0.1:7777",
  );
}
