import { isRecord, parseExact, printable, YardError } from "@mcpyard/core";
import { createScanner, printParseErrorCode, visit } from "jsonc-parser";
import { checkTool, type PassthroughTool } from "./definition.js";

const MAX_DEPTH = 64;
const SYNTAX = { allowTrailingComma: true };

/** Reads one tool, a list of tools, or `{"tools": […]}`, as JSON with comments. `source` names it in errors. */
export function parseTools(text: string, source: string): PassthroughTool[] {
  const json = text.replace(/^\uFEFF/, "");
  checkSyntax(json, source);
  const value: unknown = parseExact(strictJson(json));
  return [isRecord(value) && Array.isArray(value.tools) ? value.tools : value].flat().map(checkTool);
}

/** The same tokens, without comments and trailing commas. */
function strictJson(json: string): string {
  const scanner = createScanner(json, true);
  const tokens: string[] = [];
  for (scanner.scan(); scanner.getTokenLength() > 0; scanner.scan()) {
    const token = json.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (/^[\]}]/.test(token) && tokens.at(-1) === ",") tokens.pop();
    tokens.push(token);
  }
  return tokens.join("");
}

function checkSyntax(json: string, source: string): void {
  // The text itself stays out of the message, since it may hold a credential.
  function refuse(problem: string, line: number, column: number): never {
    const place = `line ${line + 1}, column ${column + 1}`;
    throw new YardError("TOOL_INVALID", `${source} is not valid JSON: ${problem} at ${place}`);
  }
  const keys: Set<string>[] = [];
  function begin(_offset: number, _length: number, line: number, column: number): void {
    if (keys.push(new Set()) > MAX_DEPTH)
      refuse(`deeper than the limit of ${MAX_DEPTH} levels`, line, column);
  }
  const end = () => void keys.pop();
  visit(
    json,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(key, _offset, _length, line, column) {
        if (keys.at(-1)?.has(key)) refuse(`a second "${printable(key)}"`, line, column);
        keys.at(-1)?.add(key);
      },
      onError: (code, _offset, _length, line, column) => refuse(printParseErrorCode(code), line, column),
    },
    SYNTAX,
  );
}
