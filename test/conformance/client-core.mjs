// The client under test: node client-core.mjs URL. It uses the public API alone, and exercises all that the server offers.
import { openYard } from "@mcpyard/client";

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = "{}" } = process.env;
const SAMPLES = { number: 2, integer: 2, string: "text", boolean: true };

const sampleOf = ({ properties = {}, required = [] }) =>
  Object.fromEntries(required.map((name) => [name, SAMPLES[properties[name]?.type]]));

function callsFor(tools) {
  if (scenario === "json-schema-ref-no-deref") return [];
  if (scenario === "json-schema-2020-12-preservation") {
    const [focal, echo] = tools;
    return [{ name: echo.name, arguments: { schema: focal.inputSchema } }];
  }
  return (
    JSON.parse(context).toolCalls ??
    tools.map(({ name, inputSchema }) => ({ name, arguments: sampleOf(inputSchema) }))
  );
}

const yard = await openYard({
  mcpConfig: [JSON.stringify({ mcpServers: { s: { type: "http", url: process.argv[2] } } })],
  strictMcpConfig: true,
  cache: false,
  onElicit: ({ requestedSchema }) => ({ action: "accept", content: sampleOf(requestedSchema) }),
});
try {
  const server = yard.connection("s");
  const calls = callsFor(await server.list("tools"));
  const outcomes = await Promise.allSettled([
    ...calls.map((call) => server.callTool(call.name, call.arguments)),
    ...(server.catalogue.resources ?? []).map(({ uri }) => server.readResource(uri)),
    ...(server.catalogue.prompts ?? []).map(({ name }) => server.getPrompt(name)),
  ]);
  for (const { reason } of outcomes) if (reason) console.error(reason.message);
} finally {
  await yard.close();
}
