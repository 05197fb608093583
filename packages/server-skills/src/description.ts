import { describeServer } from "@mcpyard/server-kit/description";

/** The skills server's flags and tools, without its code. */
export const skillsDescription = describeServer({
  command: "skills",
  flags: {
    skillDir: {
      value: "path|json",
      repeats: true,
      help: "a folder of skills (repeatable; default: skills/ beside the config)",
    },
    promptDir: { value: "path|json", repeats: true, help: "a folder of Markdown prompts (repeatable)" },
  },
  tools: () => ({
    readOnly: [
      "list_skills",
      "read_skill",
      "list_skill_references",
      "read_skill_references",
      "read_skill_files",
      "reload",
    ],
    other: [],
  }),
});
