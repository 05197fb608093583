import { didYouMean, printable, YardError } from "@mcpyard/core";
import { defineTool, structuredResult, type ToolDefinition } from "@mcpyard/server-kit";
import * as z from "zod/v4";
import { type Catalogue, difference, remembered } from "./catalogue.js";
import { verdictOn } from "./extension.js";
import {
  contentOf,
  digestOf,
  MAX_BUNDLE_BYTES,
  MAX_BUNDLE_FILES,
  pathOf,
  readBytes,
  type SkillFile,
  summarize,
  uriOf,
} from "./files.js";
import type { Library } from "./library.js";
import { pageOf } from "./paging.js";
import type { Skill } from "./skills.js";
import type { Problem } from "./walk.js";

/** In characters. Agents cut off a result at about twice this. */
const PAGE_SIZE = 40_000;
const MAX_PROBLEMS = 50;

const annotations = { readOnlyHint: true, idempotentHint: true, openWorldHint: false };

const summaryOf = ({ slug, title, description, source }: Skill) => ({
  slug,
  title,
  description,
  uri: uriOf(`${slug}/SKILL.md`),
  metadata: source.metadata,
});

const referencesOf = (skill: Skill) =>
  [...skill.references].map(([path, file]) => ({ path, ...summarize(file) }));

const readingOf = remembered((skill: Skill) =>
  structuredResult({
    uri: uriOf(`${skill.slug}/SKILL.md`),
    body: skill.source.body,
    metadata: skill.source.metadata,
    references: referencesOf(skill),
    files: skill.files.slice(1).map(summarize),
  }),
);

export function skillTools(library: Library): ToolDefinition[] {
  const slug = z.string().describe("The skill's slug, from list_skills");
  const names = z.array(z.string()).max(MAX_BUNDLE_FILES);
  const find = async (wanted: string) => findSkill(await library.current(), wanted);
  return [
    defineTool({
      name: "list_skills",
      description:
        "Lists the available skills: instructions for particular kinds of task. When one fits your task, load it with read_skill.",
      annotations,
      input: z.object({
        query: z.string().optional().describe("Words to search for. The best match comes first"),
        cursor: z.string().optional().describe("The nextCursor of the page before"),
      }),
      async run({ query, cursor }) {
        const catalogue = await library.current();
        const all = query?.trim() ? (await import("./search.js")).search(catalogue, query) : catalogue.skills;
        const weight = (skill: Skill) => JSON.stringify(summaryOf(skill)).length;
        const { items, nextCursor } = pageOf(all, cursor, PAGE_SIZE, weight);
        const problems = [...(cursor ? [] : capped(catalogue.problems)), ...(await refusals(items))];
        return structuredResult({
          skills: items.map(summaryOf),
          problems,
          ...(nextCursor && { nextCursor }),
        });
      },
    }),
    defineTool({
      name: "read_skill",
      description: "Reads a skill's instructions, and names the files that come with it.",
      annotations,
      input: z.object({ slug }),
      run: async (args) => readingOf(await find(args.slug)),
    }),
    defineTool({
      name: "list_skill_references",
      description: "Lists the reference files that a skill declares.",
      annotations,
      input: z.object({ slug }),
      run: async (args) => structuredResult({ references: referencesOf(await find(args.slug)) }),
    }),
    defineTool({
      name: "read_skill_references",
      description: "Reads reference files that a skill declares.",
      annotations,
      input: z.object({ slug, references: names.optional().describe("Their paths or URIs. Default: all") }),
      async run(args) {
        const { references } = await find(args.slug);
        const paths = (args.references ?? [...references.keys()]).map((wanted) => {
          const [path] =
            [...references].find(([key, file]) => key === wanted || file.path === pathOf(wanted)) ?? [];
          if (path === undefined) throw notFound("declared reference", wanted, references.keys());
          return path;
        });
        const contents = await readAll(paths.map((path) => references.get(path) as SkillFile));
        return structuredResult({
          references: contents.map((file, index) => ({ path: paths[index], ...file })),
        });
      },
    }),
    defineTool({
      name: "read_skill_files",
      description: "Reads files of skills by URI. A file that is not text comes as base64, in blob.",
      annotations,
      input: z.object({ uris: names.describe("skill:// URIs, from read_skill") }),
      async run({ uris }) {
        const { files } = await library.current();
        const wanted = uris.map((uri) => {
          const file = files.get(pathOf(uri));
          if (!file) throw notFound("skill file", uri, []);
          return file;
        });
        return structuredResult({ files: await readAll(wanted) });
      },
    }),
    defineTool({
      name: "reload",
      description: "Looks through the skill and prompt folders again, and says what changed.",
      annotations,
      input: z.object({}),
      async run() {
        const { after, before = after } = await library.reload();
        return structuredResult({
          skills: difference(before.skills, after.skills),
          prompts: difference(before.prompts, after.prompts),
          problems: capped(after.problems),
        });
      },
    }),
  ];
}

function findSkill({ skills }: Catalogue, slug: string): Skill {
  const skill = skills.get(slug);
  if (!skill) throw notFound("skill", slug, skills.keys());
  return skill;
}

function notFound(kind: string, name: string, known: Iterable<string>): YardError {
  const shown = name.slice(0, 200);
  return new YardError("NOT_FOUND", `There is no ${kind} "${printable(shown)}"`, {
    hint: didYouMean(shown, known),
  });
}

async function readAll(files: SkillFile[]) {
  if (files.reduce((sum, file) => sum + file.size, 0) > MAX_BUNDLE_BYTES) {
    throw new YardError("LIMIT_EXCEEDED", `One call reads at most ${MAX_BUNDLE_BYTES / 2 ** 20} MiB`);
  }
  const contents = [];
  for (const file of files) {
    const bytes = await readBytes(file);
    contents.push({ ...summarize(file), size: bytes.length, digest: digestOf(bytes), ...contentOf(bytes) });
  }
  return contents;
}

async function refusals(skills: Skill[]): Promise<Problem[]> {
  const verdicts = await Promise.all(skills.map(verdictOn));
  const problems = skills.flatMap(({ location }, index) => {
    const refusal = verdicts[index]?.refusal;
    return refusal ? [{ path: location, message: `served, but left out of skills/list: ${refusal}` }] : [];
  });
  return capped(problems);
}

function capped(problems: Problem[]): Problem[] {
  const left = problems.length - MAX_PROBLEMS;
  return left > 0
    ? [...problems.slice(0, MAX_PROBLEMS), { path: "", message: `and ${left} more` }]
    : problems;
}
