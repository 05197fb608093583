// A server that neither reads nor writes the JSON that a test cares about: node raw-server.mjs
// Its tool answers with the result that `raw` spells out, and with the request's own line as `received`.
import { fileURLToPath } from "node:url";

const RESULTS = {
  initialize:
    '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"raw","version":"1"}}',
  "tools/list":
    '{"tools":[{"name":"raw","inputSchema":{"type":"object","properties":{"id":{"maximum":9223372036854775807}}},"x-own":null}]}',
};

/** Not by `readline`, which on Node 24 also ends a line at U+2028. */
export async function* linesOf(stream) {
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}

/** The line that answers a line, if any. */
export function answerRaw(line) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return undefined;
  const result =
    method === "tools/call"
      ? `{"received":${JSON.stringify(line)},${params.arguments.raw}}`
      : RESULTS[method];
  const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"Method not found"}';
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for await (const line of linesOf(process.stdin)) {
    const answer = answerRaw(line);
    if (answer) process.stdout.write(`${answer}\n`);
  }
}
