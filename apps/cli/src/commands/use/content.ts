import type { Connection } from "@mcpyard/client";
import { printable, printableLines } from "@mcpyard/core";
import { note } from "../../terminal/output.js";

type Block = Awaited<ReturnType<Connection["callTool"]>>["content"][number];
type Contents = Awaited<ReturnType<Connection["readResource"]>>["contents"][number];

/** The text of a result. What is not text is only named, on stderr. */
export function printContent(blocks: readonly Block[], stream: NodeJS.WriteStream = process.stdout): void {
  const left: string[] = [];
  const texts = blocks.flatMap((block) => {
    if (block.type === "resource_link") return block.uri;
    const part = block.type === "resource" ? block.resource : block;
    if ("text" in part) return part.text;
    left.push(describeBytes(part.mimeType, "blob" in part ? part.blob : part.data));
    return [];
  });
  writeTexts(texts, stream);
  for (const what of left) note(`Not shown: ${what}. Get it with --json.`);
}

/** A resource's text or, into a pipe or a file, its bytes. */
export function printResource(contents: readonly Contents[]): void {
  const [only] = contents;
  if (contents.length > 1 || !only || "text" in only) {
    printContent(contents.map((resource) => ({ type: "resource", resource })));
  } else if (process.stdout.isTTY) {
    note(`Not shown: ${describeBytes(only.mimeType, only.blob)}. Redirect the output to a file.`);
  } else process.stdout.write(Buffer.from(only.blob, "base64"));
}

/** A terminal gets text that it cannot obey. A pipe gets it as it came, with a line break between texts. */
function writeTexts(texts: string[], stream: NodeJS.WriteStream): void {
  const isForPeople = stream.isTTY || stream === process.stderr;
  for (const [index, text] of texts.entries()) {
    const needsBreak = !text.endsWith("\n") && (isForPeople || index < texts.length - 1);
    stream.write((isForPeople ? printableLines(text) : text) + (needsBreak ? "\n" : ""));
  }
}

function describeBytes(mimeType = "binary data", base64: string): string {
  return `${printable(mimeType)}, ${Buffer.byteLength(base64, "base64").toLocaleString("en")} bytes`;
}
