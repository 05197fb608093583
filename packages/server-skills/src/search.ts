import MiniSearch from "minisearch";
import { type Catalogue, remembered } from "./catalogue.js";
import type { Skill } from "./skills.js";

const MAX_QUERY_WORDS = 32;

/** Words, with `camelCase` split too. */
const tokenize = (text: string) => text.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean);

const indexOf = remembered(({ skills }: Catalogue) => {
  const index = new MiniSearch({
    idField: "slug",
    fields: ["slug", "title", "description", "tags"],
    tokenize,
  });
  for (const { slug, title, description, source } of skills.values()) {
    const tags = JSON.stringify([source.metadata.tags ?? "", source.metadata.keywords ?? ""]);
    index.add({ slug, title, description, tags });
  }
  return index;
});

/** The skills that match, best first, under keys that sort in that order. */
export function search(catalogue: Catalogue, query: string): Map<string, Skill> {
  const found = indexOf(catalogue).search(tokenize(query).slice(0, MAX_QUERY_WORDS).join(" "), {
    boost: { slug: 3, title: 3 },
    prefix: (word) => word.length > 2,
    fuzzy: (word) => word.length > 4 && 0.2,
  });
  return new Map(
    found.map(({ id }, rank) => [`${rank}`.padStart(8, "0"), catalogue.skills.get(id) as Skill]),
  );
}
