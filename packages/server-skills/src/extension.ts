// The `io.modelcontextprotocol/skills` extension, which lists only the skills that keep its stricter rules.
import { errorMessage, type Logger } from "@mcpyard/core";
import type { Resource } from "@modelcontextprotocol/server";
import {
  DIRECTORY_MIME_TYPE,
  SkillCatalogError,
  type SkillSource,
  SkillsExtension,
  skillEntry,
} from "@modelcontextprotocol/server/ext/skills";
import { type Catalogue, remembered } from "./catalogue.js";
import { digestOf, pathOf, readBytes, summarize, uriOf } from "./files.js";
import type { Library } from "./library.js";
import { pageOf } from "./paging.js";
import type { Skill } from "./skills.js";

const PAGE_SIZE = 500;

/** The front matter as the extension reads it, or why it refuses the skill. */
export const verdictOn = remembered(async ({ slug, source }: Skill) => {
  try {
    return { frontmatter: (await skillEntry(slug, { "SKILL.md": source.text })).frontmatter };
  } catch (error) {
    const reasons = error instanceof SkillCatalogError ? error.problems : [{ message: errorMessage(error) }];
    return { refusal: reasons.map(({ message }) => message).join("; ") };
  }
});

const entryOf = remembered(async (skill: Skill) => {
  const { frontmatter } = await verdictOn(skill);
  if (!frontmatter) return undefined;
  const resources = [];
  for (const file of skill.files) {
    const bytes = await readBytes(file);
    resources.push({ uri: uriOf(file.path), digest: digestOf(bytes), size: bytes.length });
  }
  return { uri: uriOf(`${skill.slug}/SKILL.md`), frontmatter, resources };
});

/** The children of every folder inside a skill, by name. */
const foldersOf = remembered(({ skills }: Catalogue) => {
  const folders = new Map<string, Map<string, Resource>>();
  for (const { slug, files } of skills.values()) {
    for (const file of files) {
      let folder = slug;
      for (const name of file.path.slice(slug.length + 1).split("/")) {
        const path = `${folder}/${name}`;
        const child =
          path === file.path ? summarize(file) : { uri: uriOf(path), mimeType: DIRECTORY_MIME_TYPE };
        folders.set(folder, (folders.get(folder) ?? new Map()).set(name, { ...child, name }));
        folder = path;
      }
    }
  }
  return folders;
});

export function skillsExtension(library: Library, ttlMs: number, logger: Logger): SkillsExtension {
  const listed = (skill: Skill) => entryOf(skill).catch((error) => void logger.debug(errorMessage(error)));
  const source: SkillSource = {
    async list({ cursor }) {
      const { items, nextCursor } = pageOf((await library.current()).skills, cursor, PAGE_SIZE);
      const skills = [];
      for (const skill of items) skills.push(await listed(skill));
      return { skills: skills.filter((entry) => entry !== undefined), nextCursor };
    },
    async get(uri) {
      const slug = /^(.+)\/SKILL\.md$/s.exec(pathOf(uri))?.[1] ?? "";
      const skill = (await library.current()).skills.get(slug);
      return skill && listed(skill);
    },
    async readDirectory(uri, { cursor }) {
      const children = foldersOf(await library.current()).get(pathOf(uri));
      // A bundle's limit keeps every folder to one page, so no cursor is ever given out.
      return children && cursor === undefined ? { resources: [...children.values()] } : undefined;
    },
    // The server's own handler reads resources, those of refused skills included.
    read: async () => undefined,
  };
  return new SkillsExtension({
    source,
    cacheHint: { ttlMs, cacheScope: "private" },
    onWarning: ({ path, message }) => logger.warn(`${path}: ${message}`),
  });
}
