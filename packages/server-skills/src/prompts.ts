import { isRecord } from "@mcpyard/core";
import type { Prompt, PromptArgument } from "@modelcontextprotocol/server";
import { describe, textOf } from "./front-matter.js";
import type { Source, Sources } from "./sources.js";
import { liesWithin, type Scan, type Tree } from "./walk.js";

export interface PromptFile {
  listing: Prompt;
  body: string;
  stamp: string;
}

/** Adds each Markdown file of a tree to `prompts`. One whose name is taken is left out. */
export async function addPrompts(
  prompts: Map<string, PromptFile>,
  tree: Tree,
  scan: Scan,
  sources: Sources,
): Promise<void> {
  for (const file of tree.files) {
    const name = /^(.+)\.md$/i.exec(file.path)?.[1];
    if (!name || !tree.includes(name)) continue;
    await scan.pause();
    const complain = (message: string) => scan.problems.push({ path: tree.locate(file.path), message });
    if (prompts.has(name)) complain("hidden by an earlier prompt of the same name");
    else if (file.linked && !liesWithin(tree.real, file.real))
      complain("not served: it links out of the folder");
    else {
      const source = sources.read(file, complain);
      if (source)
        prompts.set(name, { listing: listingOf(name, source), body: source.body, stamp: file.stamp });
    }
  }
}

function listingOf(name: string, source: Source): Prompt {
  const declared = [source.metadata.arguments].flat().flatMap((item): PromptArgument[] => {
    const {
      name: key,
      description,
      required,
    } = isRecord(item) ? item : ({ name: item } as Record<string, unknown>);
    const argument = textOf(key);
    return argument
      ? [{ name: argument, description: textOf(description), required: required === true }]
      : [];
  });
  if (source.body.includes("$ARGUMENTS") && !declared.some((argument) => argument.name === "arguments")) {
    declared.push({
      name: "arguments",
      description: textOf(source.metadata["argument-hint"]),
      required: false,
    });
  }
  return { name, title: textOf(source.metadata.title), description: describe(source), arguments: declared };
}
