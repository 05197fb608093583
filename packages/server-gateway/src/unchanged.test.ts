import { createServer } from "node:http";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { parseExact, stringifyExact } from "@mcpyard/core";
import { serveStdio } from "@mcpyard/server-kit";
import { sandbox } from "@mcpyard/testing";
import { gatewayOf, onHttp } from "@mcpyard/testing/gateways";
import { answerRaw, linesOf } from "@mcpyard/testing/raw-server";
import { repoRoot } from "@mcpyard/testing/sandbox";
import { listenForTest } from "@mcpyard/testing/yards";
import fc from "fast-check";
import { expect, test } from "vitest";

const overHttp = (frame, type) => async () => {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const answer = answerRaw(await text(request));
    response.writeHead(answer ? 200 : 202, { "content-type": type }).end(answer && frame(answer));
  });
  return { type: "http", url: await listenForTest(server) };
};
const SERVERS = {
  stdio: () => ({ command: process.execPath, args: [join(repoRoot, "test/support/raw-server.mjs")] }),
  JSON: overHttp((answer) => answer, "application/json"),
  events: overHttp((answer) => `id: 1\r\ndata: ${answer}\r\n\r\n`, "text/event-stream"),
};

/** Each resolves to a function from a request's line to its answer's. */
const CLIENTS = {
  async stdio(bridge) {
    const [stdin, stdout] = [new PassThrough(), new PassThrough()];
    await serveStdio(bridge, { stdin, stdout });
    const lines = linesOf(stdout);
    return async (line) => {
      stdin.write(`${line}\n`);
      for (;;) {
        const { value } = await lines.next();
        if (!JSON.parse(value).method) return value;
      }
    };
  },
  async http(bridge) {
    const url = await onHttp(bridge);
    const headers = { "content-type": "application/json", accept: "application/json" };
    return async (body) => (await fetch(url, { method: "POST", headers, body })).text();
  },
};

const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?([eE][+-]?\d{1,3})?$/);
const string = fc.string({ unit: "binary" }).map((value) => JSON.stringify(value));
const key = fc.oneof(
  fc.constantFrom("__proto__", "constructor", "toJSON", "", "_meta", "type", "a.b", "\u2028"),
  fc.string(),
);
const { json, object } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    number,
    string,
    fc.constantFrom("null", "true"),
    tie("list"),
    tie("object"),
  ),
  list: fc.array(tie("json"), { maxLength: 3 }).map((items) => `[${items}]`),
  object: fc
    .uniqueArray(
      fc.tuple(
        key.filter((name) => !/^\d+$/.test(name)),
        tie("json"),
      ),
      { maxLength: 4, selector: ([name]) => name },
    )
    .map((fields) => `{${fields.map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`),
}));

test.each([
  ["stdio", "stdio"],
  ["stdio", "JSON"],
  ["http", "events"],
])(
  "any JSON passes a bridge both ways as it would directly: client on %s, server on %s",
  async (client, server) => {
    const options = { only: ["s"], prefix: false, soleClient: client === "stdio" };
    const send = await CLIENTS[client](await gatewayOf(sandbox(), { s: await SERVERS[server]() }, options));
    const request = (method, params) => `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`;
    const listing = request("tools/list", "{}");
    expect(stringifyExact(parseExact(await send(listing)).result)).toBe(
      stringifyExact(parseExact(answerRaw(listing)).result),
    );

    const passes = fc.asyncProperty(object, json, async (fields, value) => {
      const block = `{"type":"text","text":"t","annotations":{"priority":1.0,"x-own":${value}},"x-own":${fields}}`;
      const raw = `"content":[${block}],"structuredContent":${fields},"x-own":${value},"_meta":{"x/own":${value}}`;
      const args = `{"raw":${JSON.stringify(raw)},"__proto__":${value},"fields":${fields},"value":${value}}`;
      const line = request(
        "tools/call",
        `{"name":"raw","arguments":${args},"x-own":${value},"_meta":{"x/own":${value}}}`,
      );
      const answer = await send(line);
      const [{ received, ...relayed }, { received: _, ...direct }] = [answer, answerRaw(line)].map(
        (one) => parseExact(one).result,
      );
      // The text itself, so that a fault of our own reader cannot hide on both sides.
      expect(answer).toContain(`"content":[${block}],"structuredContent":${fields}`);
      expect(received).toContain(`"arguments":${args}`);
      expect(stringifyExact(relayed)).toBe(stringifyExact(direct));
      const [got, sent] = [received, line].map((one) => parseExact(one).params);
      expect(stringifyExact([got["x-own"], got._meta["x/own"]])).toBe(
        stringifyExact([sent["x-own"], sent._meta["x/own"]]),
      );
    });
    await fc.assert(passes, { seed: 14, numRuns: 150 });
  },
);
