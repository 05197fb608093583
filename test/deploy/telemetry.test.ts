import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { freePort, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { rawFetch, rpc } from "@mcpyard/testing/mcp-requests";
import { onStdio, startOnHttp } from "@mcpyard/testing/serving";
import { textOf } from "@mcpyard/testing/upstreams";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { expect, onTestFinished, test } from "vitest";
import { addToken, bearing, teamServer } from "./team.mjs";

const manual = readFileSync(join(repoRoot, "docs/deployment.md"), "utf8");

function boxOf(mcpServers = { team: teamServer() }) {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers });
  return box;
}

/** Takes OTLP over HTTP. `spans()` reads what came as JSON. */
async function startCollector() {
  const received = [];
  const http = createServer(async (request, response) => {
    received.push({ path: request.url, type: request.headers["content-type"], body: await buffer(request) });
    response.end();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  const flat = (list) => Object.fromEntries(list.map(({ key, value }) => [key, Object.values(value)[0]]));
  const spans = () =>
    received
      .flatMap(({ body }) => JSON.parse(body).resourceSpans ?? [])
      .flatMap(({ resource, scopeSpans }) =>
        scopeSpans
          .flatMap((scope) => scope.spans)
          .map((span) => ({ ...span, ...flat(resource.attributes), ...flat(span.attributes) })),
      );
  return { url: `http://127.0.0.1:${http.address().port}`, received, spans };
}

test("Prometheus scrapes the metrics, whose series no caller can multiply", async () => {
  const box = boxOf();
  const env = { OTEL_METRICS_EXPORTER: "prometheus", OTEL_EXPORTER_PROMETHEUS_PORT: "0" };
  const { url, output } = await startOnHttp(box, ["gateway", "--no-auth"], { env });
  const metricsUrl = new URL(/http:\S+\/metrics/.exec(output.stderr)[0]);
  expect(metricsUrl.hostname).toBe("127.0.0.1");
  expect((await rawFetch(metricsUrl, { headers: { host: "page.example" } })).status).toBe(403);
  const call = (name) => rpc(url, "modern", "tools/call", { name });
  for (const name of ["team__drop", "team__drop", "team__drop", "team__fail"]) await call(name);
  for (let n = 0; n < 20; n++) {
    await call(`made-up-${n}`);
    await rpc(url, "modern", `made-up/${n}`);
    await rpc(url, "modern", "prompts/get", { name: `made-up-${n}` });
  }
  expect(await (await fetch(metricsUrl)).text()).not.toMatch(/made-up|CANARY/);

  const config = /```yaml\n(.*?)```/s
    .exec(manual)[1]
    .replace(/targets: .*/, `targets: ["${metricsUrl.host}"]`)
    .replace("15s", "200ms");
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [`--config.file=${box.write("prometheus.yml", config)}`, `--web.listen-address=${address}`];
  const program = join(repoRoot, ".cache/prometheus/bin/prometheus");
  const prometheus = startProcess(program, flags, { cwd: box.cwd, env: box.env });
  onTestFinished(() => prometheus.child.kill("SIGKILL") && prometheus.done);
  const query = async (text) => {
    const answer = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query: text })}`);
    return (await answer.json()).data.result.map(({ value }) => Number(value[1]));
  };
  const served = 'mcp_server_operation_duration_count{gen_ai_tool_name="team__drop"}';
  await expect.poll(() => query(served), { timeout: 40_000 }).toEqual([3]);
  const failed = 'mcp_client_operation_duration_count{peer_service="team",error_type="tool_error"}';
  expect(await query(failed)).toEqual([1]);
  for (const [, text] of manual.matchAll(/^\|.*\| `((?:sum|histogram_quantile)\b.*)` *\|$/gm))
    await expect.poll(() => query(text), { message: text }).not.toEqual([]);
});

test.each(["SDK 1.x", "SDK 2.x, 2026"])("one trace spans %s, the gateway and the server", async (kind) => {
  const collector = await startCollector();
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_BSP_SCHEDULE_DELAY: "50",
  };
  // A server that has spans of its own, in a process of its own: a bridge, with the SDK's server behind it.
  const inner = await startOnHttp(boxOf(), ["gateway", "--only", "team", "--no-prefix", "--no-auth"], {
    env: { ...env, OTEL_SERVICE_NAME: "server" },
  });
  const box = boxOf({ far: { url: inner.url } });
  const token = await addToken(box, "ann");
  const { url } = await startOnHttp(box, ["gateway", "--named-tokens"], { env });

  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "client" }),
    spanProcessors: [new SimpleSpanProcessor(new OTLPTraceExporter({ url: `${collector.url}/v1/traces` }))],
  });
  const span = provider.getTracer("test").startSpan("turn");
  const { traceId, spanId } = span.spanContext();
  const { client } = await connectClient(kind, url, bearing(token));
  const _meta = { traceparent: `00-${traceId}-${spanId}-01` };
  const arrived = textOf(await client.callTool({ name: "far__trace", _meta }));
  span.end();
  await provider.shutdown();

  const ofTrace = () => collector.spans().filter((one) => one.traceId === traceId);
  await expect.poll(() => ofTrace().length).toBe(5);
  const below = (id) =>
    ofTrace().flatMap((one) => (one.parentSpanId === id ? [one, ...below(one.spanId)] : []));
  const chain = below(undefined);
  expect(chain).toMatchObject([
    { "service.name": "client", name: "turn" },
    { "service.name": "mcpyard", name: "tools/call far__trace", kind: 2, "enduser.id": "token:ann" },
    { "service.name": "mcpyard", name: "tools/call trace", kind: 3, "peer.service": "far" },
    { "service.name": "server", name: "tools/call trace", kind: 2, "mcp.method.name": "tools/call" },
    { "service.name": "server", name: "tools/call trace", kind: 3 },
  ]);
  expect(arrived).toBe(`00-${traceId}-${chain[4].spanId}-01`);
});

test("what is left is sent on stopping, as protobuf by default, with no argument or result", async () => {
  const collector = await startCollector();
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url };
  const { url, child, done } = await startOnHttp(boxOf(), ["gateway", "--no-auth"], { env });
  await rpc(url, "modern", "tools/call", { name: "team__echo", arguments: { text: "CANARY" } });
  child.kill("SIGTERM");
  expect((await done).code).toBe(0);
  expect(collector.received.map(({ path }) => path).sort()).toEqual(["/v1/metrics", "/v1/traces"]);
  for (const { type, body } of collector.received) {
    expect(type).toBe("application/x-protobuf");
    expect([body.includes("team__echo"), body.includes("CANARY")]).toEqual([true, false]);
  }
});

test("a collector that is down fails no call, and is reported", async () => {
  const env = {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `http://127.0.0.1:${await freePort()}/v1/traces`,
    OTEL_EXPORTER_OTLP_TIMEOUT: "500",
    OTEL_BSP_SCHEDULE_DELAY: "50",
  };
  const { url, output, child, done } = await startOnHttp(boxOf(), ["gateway", "--no-auth"], { env });
  expect(textOf((await rpc(url, "modern", "tools/call", { name: "team__drop" })).result)).toBe("dropped");
  await expect.poll(() => output.stderr).toContain("Traces cannot be exported");
  child.kill("SIGTERM");
  expect((await done).code).toBe(0);
});

test("on stdio it leaves the port to the agent whose variables it has", async () => {
  const port = await freePort();
  const env = { OTEL_METRICS_EXPORTER: "prometheus", OTEL_EXPORTER_PROMETHEUS_PORT: `${port}` };
  const { call } = await connectClient("SDK 1.x", onStdio(boxOf(), ["gateway"], env));
  expect(textOf(await call("team__drop"))).toBe("dropped");
  await expect(fetch(`http://127.0.0.1:${port}/metrics`)).rejects.toThrow();
});

test("with no variable, no exporter or instrument is even compiled", async () => {
  const box = boxOf();
  const spy = `const vm = require("node:vm");
    vm.Script = new Proxy(vm.Script, {
      construct(Script, [source, options]) {
        if (/OTEL_BSP|peer.service/.test(source)) process.stderr.write("LOADED");
        return new Script(source, options);
      },
    });`;
  const NODE_OPTIONS = `--require ${box.write("spy.cjs", spy)}`;
  const stderrWith = async (env) => (await box.run(["gateway"], { env: { NODE_OPTIONS, ...env } })).stderr;
  expect(await stderrWith({ OTEL_SERVICE_NAME: "other" })).not.toContain("LOADED");
  expect(await stderrWith({ OTEL_TRACES_EXPORTER: "zipkin" })).toMatch(/LOADED.*No traces are exported/s);
});
