// How many of the right tools `SearchMcpTools` has in its first five, and how long it takes.
// Each argument is a folder of JSON files that together hold `tools` ({ server, tool, description, schema })
// and `queries` ({ query, labels: [{ tool_id: "SERVER:TOOL", relevance }] }).
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createAgentTools } from "@mcpyard/agent-tools";
import { openYard } from "@mcpyard/client";
import { createSandbox, repoRoot } from "@mcpyard/testing/sandbox";
import { median, report } from "../lib/measure.mjs";

/** Model-labelled, for the published filesystem and everything servers. */
const OWN_QUERIES = {
  "what does this folder contain": "filesystem:list_directory",
  "give a file another name": "filesystem:move_file",
  "when was it last modified": "filesystem:get_file_info",
  "make a new folder": "filesystem:create_directory",
  "locate files by a glob": "filesystem:search_files",
  "look at a photo on disk": "filesystem:read_media_file",
  "patch two lines": "filesystem:edit_file",
  "which paths may I touch": "filesystem:list_allowed_directories",
  "add up two numbers": "everything:get-sum",
  "say my words back to me": "everything:echo",
  "enviroment variables": "everything:get-env",
  "compress data": "everything:gzip-file-as-resource",
};

const LISTER = `
const tools = JSON.parse(require("fs").readFileSync(process.argv[1], "utf8"));
const answers = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "lister", version: "1" } }),
  "tools/list": () => ({ tools }),
};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: "No" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`;

const box = createSandbox();

function serving(tools) {
  const servers = {};
  for (const name of new Set(tools.map(({ server }) => server))) {
    const listing = tools
      .filter(({ server }) => server === name)
      .map(({ tool, description, schema }) => ({
        name: tool,
        description,
        inputSchema: { type: "object", ...schema },
      }));
    const file = box.write(`${crypto.randomUUID()}.json`, listing);
    servers[name.replace(/[^\w-]/g, "_")] = { command: process.execPath, args: ["-e", LISTER, file] };
  }
  return servers;
}

async function measure(set, mcpServers, queries) {
  box.write(box.userConfig, { mcpServers });
  const yard = await openYard(box.host);
  try {
    const tools = await yard.listTools();
    const { handler } = createAgentTools(yard, { defer: true }).find(({ name }) => name === "SearchMcpTools");
    const [times, shares] = [[], []];
    for (const { query, labels } of queries) {
      const start = performance.now();
      const { structuredContent, isError } = await handler({ query, limit: 5 });
      times.push(performance.now() - start);
      assert(!isError);
      const found = structuredContent.tools.map(
        ({ name, server }) => `${server}:${yard.findTool(name).tool}`,
      );
      const right = labels.filter(({ relevance }) => relevance > 0);
      shares.push(right.filter(({ tool_id }) => found.includes(tool_id)).length / right.length);
    }
    const share = shares.reduce((sum, one) => sum + one) / shares.length;
    const row = { set, tools: tools.length, queries: queries.length, "right in five, %": 100 * share };
    return { tools, row: { ...row, "first search, ms": times[0], "later, ms": median(times) } };
  } finally {
    await yard.close();
  }
}

async function ownSets() {
  const published = (name, ...args) => ({
    command: join(repoRoot, `node_modules/.bin/mcp-server-${name}`),
    args,
  });
  const servers = { filesystem: published("filesystem", box.cwd), everything: published("everything") };
  const queries = Object.entries(OWN_QUERIES).map(([query, tool_id]) => ({
    query,
    labels: [{ tool_id, relevance: 1 }],
  }));
  const { tools, row } = await measure("two published servers", servers, queries);
  const copies = (count, times) =>
    Array.from({ length: count }, (_, n) => {
      const { tool, description, inputSchema } = tools[n % tools.length];
      return {
        server: `s${n % 5}`,
        tool: `${tool}_${n}`,
        description: description.repeat(times),
        schema: inputSchema,
      };
    });
  const timed = async (set, many) => {
    const { "right in five, %": _, ...rest } = (await measure(set, serving(many), queries)).row;
    return rest;
  };
  return [
    row,
    await timed("their tools many times", copies(5_000, 1)),
    await timed("with long descriptions", copies(500, 200)),
  ];
}

async function givenSet(folder) {
  const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
  const { tools, queries } = Object.assign(
    {},
    ...files.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8"))),
  );
  return (await measure(basename(folder), serving(tools), queries)).row;
}

try {
  const rows = [];
  for (const folder of process.argv.slice(2)) rows.push(await givenSet(folder));
  report("Searching tools", rows.length > 0 ? rows : await ownSets());
} finally {
  await box.dispose();
}
