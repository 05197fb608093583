import { posix } from "node:path";
import { counted, isRecord } from "@mcpyard/core";
import { MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES, type SkillFile } from "./files.js";
import { describe, textOf } from "./front-matter.js";
import type { Source, Sources } from "./sources.js";
import { type Bundle, type FoundFile, liesWithin, type Scan, type Tree } from "./walk.js";

export interface Skill {
  slug: string;
  name: string;
  title: string;
  description: string;
  source: Source;
  /** Where its `SKILL.md` is, for messages. */
  location: string;
  /** The bundle, `SKILL.md` first. */
  files: SkillFile[];
  /** By the path that the front matter declares. */
  references: Map<string, SkillFile>;
  /** Changes when any of its files has. */
  stamp: string;
}

/** Adds a tree's skills to `skills`. One whose slug is taken is left out. */
export async function addSkills(
  skills: Map<string, Skill>,
  tree: Tree,
  scan: Scan,
  sources: Sources,
): Promise<void> {
  const report = (path: string, message: string) => scan.problems.push({ path: tree.locate(path), message });
  const byPath = new Map(tree.files.map((file) => [file.path, file]));
  for (const { path } of tree.files) {
    const misnamed = /(^|\/)skill\.md$/i.test(path) && !byPath.has(`${path.slice(0, -8)}SKILL.md`);
    if (misnamed) report(path, "must be named SKILL.md");
  }
  for (const bundle of tree.bundles) {
    if (!tree.includes(bundle.slug)) continue;
    await scan.pause();
    const winner = skills.get(bundle.slug);
    if (winner) report(`${bundle.slug}/SKILL.md`, `hidden by ${winner.location}`);
    const skill = winner ? undefined : loadSkill(bundle, tree, byPath, sources, report);
    if (skill) skills.set(skill.slug, skill);
  }
}

function loadSkill(
  bundle: Bundle,
  tree: Tree,
  byPath: Map<string, FoundFile>,
  sources: Sources,
  report: (path: string, message: string) => void,
): Skill | undefined {
  const { slug } = bundle;
  const manifestPath = `${slug}/SKILL.md`;
  const complain = (message: string) => report(manifestPath, message);
  const isOwn = (file: FoundFile) => !file.linked || liesWithin(bundle.real, file.real);
  const own = bundle.files.filter(isOwn);
  const strays = bundle.files.filter((file) => !isOwn(file));
  if (strays[0]) {
    const others = strays.length > 1 ? `, like ${counted(strays.length - 1, "other file")}` : "";
    report(
      strays[0].path,
      `not served${others}: it links out of the skill's folder. Link the whole folder instead`,
    );
  }
  const manifest = own.find((file) => file.path === manifestPath);
  if (!manifest) return undefined;
  if (own.length > MAX_BUNDLE_FILES || own.reduce((sum, file) => sum + file.size, 0) > MAX_BUNDLE_BYTES) {
    complain(`the skill is over the limit of ${MAX_BUNDLE_FILES} files or ${MAX_BUNDLE_BYTES / 2 ** 20} MiB`);
    return undefined;
  }
  const source = sources.read(manifest, complain);
  if (!source) return undefined;

  const references = new Map<string, SkillFile>();
  for (const declared of declaredReferences(source.metadata.references)) {
    const file = /^[/\\]/.test(declared)
      ? undefined
      : byPath.get(posix.join(slug, declared.replaceAll("\\", "/")));
    const allowed = file && (liesWithin(bundle.real, file.real) || liesWithin(tree.real, file.real));
    if (allowed && file.size <= MAX_BUNDLE_BYTES) references.set(declared, file);
    else complain(`the reference "${declared}" is not a file that is served from this root`);
  }
  const files = [{ text: source.text, ...manifest }, ...own.filter((file) => file !== manifest)];
  const name = textOf(source.metadata.name) ?? posix.basename(slug);
  return {
    slug,
    name,
    title: textOf(source.metadata.title) ?? name,
    description: describe(source),
    source,
    location: tree.locate(manifestPath),
    files,
    references,
    stamp: [...files, ...references.values()].map((file) => file.path + file.stamp).join(),
  };
}

/** One path, or a list of paths or of `{ path }`. A link to the web is not ours to serve. */
function declaredReferences(value: unknown): string[] {
  return [value]
    .flat()
    .flatMap((item) => textOf(isRecord(item) ? item.path : item) ?? [])
    .filter((path) => !/^https?:\/\//.test(path));
}
