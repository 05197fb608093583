import { errorMessage, readTextFile } from "@mcpyard/core";
import { MAX_BUNDLE_BYTES } from "./files.js";
import { type Document, parseDocument } from "./front-matter.js";
import type { FoundFile } from "./walk.js";

export interface Source extends Document {
  /** The file as it was saved. */
  text: string;
}

/** Parsed Markdown files, read again only when they have changed. */
export class Sources {
  #earlier = new Map<string, Source | string>();
  #current = new Map<string, Source | string>();

  /** The file's content, or nothing and a problem. */
  read(file: FoundFile, report: (message: string) => void): Source | undefined {
    const key = `${file.stamp}:${file.real}`;
    const source = this.#earlier.get(key) ?? load(file.real);
    this.#current.set(key, source);
    const problem = typeof source === "string" ? source : source.warning;
    if (problem) report(problem);
    return typeof source === "string" ? undefined : source;
  }

  /** Ends a scan, and lets go of what it did not read. */
  sweep(): void {
    this.#earlier = this.#current;
    this.#current = new Map();
  }
}

function load(path: string): Source | string {
  try {
    const text = readTextFile(path, MAX_BUNDLE_BYTES);
    return text === undefined ? "no longer exists" : { text, ...parseDocument(text) };
  } catch (error) {
    return errorMessage(error).replace(`${path}: `, "");
  }
}
