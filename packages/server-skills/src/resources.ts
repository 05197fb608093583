import { didYouMean, printable } from "@mcpyard/core";
import type { PromptSource, ResourceSource } from "@mcpyard/server-kit";
import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError } from "@modelcontextprotocol/server";
import { contentOf, mimeTypeOf, pathOf, readBytes, uriOf } from "./files.js";
import type { Library } from "./library.js";
import { pageOf } from "./paging.js";

/** Large, because some clients stop after 64 pages. */
const PAGE_SIZE = 2_000;

type Cache = { ttlMs?: number };

export function skillResources(library: Library, cache: Cache): ResourceSource {
  return {
    async list({ cursor }) {
      const { files, skills } = await library.current();
      const { items, nextCursor } = pageOf(files, cursor, PAGE_SIZE);
      const resources = items.map(({ path }) => {
        const skill = path.endsWith("/SKILL.md") ? skills.get(path.slice(0, -"/SKILL.md".length)) : undefined;
        const file = { uri: uriOf(path), name: path, mimeType: mimeTypeOf(path) };
        return skill
          ? { ...file, name: skill.name, title: skill.title, description: skill.description }
          : file;
      });
      return { resources, nextCursor, ...cache };
    },
    async read({ uri }) {
      const file = (await library.current()).files.get(pathOf(uri));
      if (!file) throw new ResourceNotFoundError(uri);
      return {
        contents: [{ uri, mimeType: mimeTypeOf(file.path), ...contentOf(await readBytes(file)) }],
        ...cache,
      };
    },
  };
}

export function markdownPrompts(library: Library, cache: Cache): PromptSource {
  const invalid = (message: string) => new ProtocolError(ProtocolErrorCode.InvalidParams, message.trimEnd());
  return {
    async list({ cursor }) {
      const { items, nextCursor } = pageOf((await library.current()).prompts, cursor, PAGE_SIZE);
      return { prompts: items.map((prompt) => prompt.listing), nextCursor, ...cache };
    },
    async get({ name, arguments: given = {} }) {
      const { prompts } = await library.current();
      const prompt = prompts.get(name);
      if (!prompt) {
        const shown = name.slice(0, 200);
        throw invalid(`Unknown prompt "${printable(shown)}". ${didYouMean(shown, prompts.keys()) ?? ""}`);
      }
      const { description, arguments: declared = [] } = prompt.listing;
      const values = new Map<string, string>();
      for (const { name: key, required } of declared) {
        const value = Object.hasOwn(given, key) ? given[key] : undefined;
        if (required && value === undefined)
          throw invalid(`The prompt needs the argument "${printable(key)}"`);
        values.set(key, value ?? "");
      }
      const fill = (written: string, key = "arguments") => values.get(key) ?? written;
      const text = prompt.body.replace(/\$ARGUMENTS\b|\{\{ ?([\w-]+) ?\}\}/g, fill);
      return { description, messages: [{ role: "user", content: { type: "text", text } }] };
    },
  };
}
