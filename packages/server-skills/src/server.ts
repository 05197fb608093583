import { join } from "node:path";
import { type HostOptions, resolveHost, yardPaths } from "@mcpyard/core";
import { createServer, type YardServer } from "@mcpyard/server-kit";
import { announce, warnOfProblems } from "./announce.js";
import { skillsExtension } from "./extension.js";
import { Library } from "./library.js";
import { markdownPrompts, skillResources } from "./resources.js";
import { type RootInput, resolveRoot } from "./roots.js";
import { skillTools } from "./tools.js";

/** The folders of skills and prompts to serve. */
export interface SkillsOptions extends HostOptions {
  /** The first wins a clash. Default: `skills/` beside the user config. */
  skillDirs?: readonly RootInput[];
  promptDirs?: readonly RootInput[];
}

/** Serves folders of skills and prompts, and follows their edits until it is closed. */
export function createSkillsServer(options: SkillsOptions = {}): YardServer {
  const host = resolveHost(options);
  const { logger } = host;
  const { skillDirs = [join(yardPaths(host).configDir, "skills")], promptDirs = [] } = options;
  const roots = {
    skills: skillDirs.map((root) => resolveRoot(root, host)),
    prompts: promptDirs.map((root) => resolveRoot(root, host)),
  };
  const startedAt = Date.now();
  const library = new Library(roots, logger, (update) => {
    warnOfProblems(update, logger);
    announce(update, server.changed, startedAt);
  });
  // No invalidation follows an edit in a folder that is not watched.
  const cache = [...roots.skills, ...roots.prompts].every((root) => root.watch) ? {} : { ttlMs: 0 };
  const server = createServer({
    name: `${host.app.name}-skills`,
    app: host.app,
    instructions:
      "Skills are instructions for particular kinds of task. Before you start a task, look for one with list_skills, and load it with read_skill.",
    tools: skillTools(library),
    resources: skillResources(library, cache),
    prompts: markdownPrompts(library, cache),
    extensions: ({ ttlMs }) => [skillsExtension(library, cache.ttlMs ?? ttlMs, logger)],
    logger,
    close: () => library.close(),
  });
  return server;
}
