// What checking a token costs, and what callers' rules and telemetry cost, in calls a second through a gateway.
import { once } from "node:events";
import { createServer } from "node:http";
import { addToken } from "@mcpyard/http/tokens";
import { rpc } from "@mcpyard/testing/mcp-requests";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { startOnHttp } from "@mcpyard/testing/serving";
import { startIssuer } from "@mcpyard/testing/team-issuer";
import { stub } from "@mcpyard/testing/upstreams";
import { load } from "../lib/http-load.mjs";
import { median, report } from "../lib/measure.mjs";

const PUBLIC_URL = "http://127.0.0.1/mcp";
const WARM_UP = 4;
const box = createSandbox();
const issuer = await startIssuer();
const collector = createServer((request, response) => request.resume().on("end", () => response.end()));
await once(collector.listen(0, "127.0.0.1"), "listening");

const bearing = (token) => ({ authorization: `Bearer ${token}` });
const calls = [{ params: { name: "s__echo", arguments: { text: "marker" } } }];

/** A contender and the open gateway are loaded at the same time, so that a noisy moment slows both alike. */
async function shareOf(open, { url }, headers, rounds) {
  const rate = async (target, given) =>
    (await load(target, { era: "modern", calls, expect: "marker", headers: given, seconds: 1 })).perSecond;
  await Promise.all(
    [open.url, url].map((target) => rpc(target, "modern", "tools/call", calls[0].params, { headers })),
  );
  const pairs = [];
  for (let round = 0; round < WARM_UP + rounds; round++)
    pairs.push(await Promise.all([rate(open.url), rate(url, headers)]));
  const kept = pairs.slice(WARM_UP);
  return {
    "calls a second": median(kept.map(([, own]) => own)),
    "% of an open gateway beside it": 100 * median(kept.map(([theirs, own]) => own / theirs)),
  };
}

try {
  const callers = { "intern-*": { policy: { s: { tools: { "crash*": "deny" } } } } };
  box.write(box.userConfig, { mcpServers: { s: stub() }, callers });
  const [named, intern] = [await addToken("ann", box.host), await addToken("intern-1", box.host)];
  const signed = await issuer.tokenOf("robot", PUBLIC_URL);
  const oauth = ["--oauth-issuer", issuer.issuer, "--public-url", PUBLIC_URL];
  const metrics = { OTEL_METRICS_EXPORTER: "prometheus", OTEL_EXPORTER_PROMETHEUS_PORT: "0" };
  const traces = {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `http://127.0.0.1:${collector.address().port}/v1/traces`,
  };
  const rows = [];
  for (const [name, rounds, flags, headers, env] of [
    ["no token, as a control", 5, ["--no-auth"]],
    ["a named token", 9, ["--named-tokens"], bearing(named)],
    ["an access token (RS256)", 9, oauth, bearing(signed)],
    ["a named token with rules", 5, ["--named-tokens"], bearing(intern)],
    ["metrics", 5, ["--no-auth"], undefined, metrics],
    ["every call traced", 3, ["--no-auth"], undefined, traces],
  ]) {
    const pair = await Promise.all([
      startOnHttp(box, ["gateway", "--no-auth"]),
      startOnHttp(box, ["gateway", ...flags], { env }),
    ]);
    rows.push({ with: name, ...(await shareOf(...pair, headers, rounds)) });
    await Promise.all(pair.map(({ child, done }) => child.kill() && done));
  }
  report("A gateway on HTTP to a stdio server, 32 connections", rows);
} finally {
  await Promise.all([box.dispose(), issuer.close()]);
  collector.close().closeAllConnections();
}
