// What checking a token costs, and what callers' rules and telemetry cost, in calls a second through a gateway.
import { once } from "node:events";
import { createServer } from "node:http";
import { addToken } from "@mcpyard/http/tokens";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { startOnHttp } from "@mcpyard/testing/serving";
import { startIssuer } from "@mcpyard/testing/team-issuer";
import { stub } from "@mcpyard/testing/upstreams";
import { load } from "../lib/http-load.mjs";
import { median, report } from "../lib/measure.mjs";

const PUBLIC_URL = "http://127.0.0.1/mcp";
const ROUNDS = 9;
const box = createSandbox();
const issuer = await startIssuer();
const collector = createServer((request, response) => request.resume().on("end", () => response.end()));
await once(collector.listen(0, "127.0.0.1"), "listening");

const bearing = (token) => ({ authorization: `Bearer ${token}` });
const calls = [{ params: { name: "s__echo", arguments: { text: "marker" } } }];

/** Each round gives a share of the first contender's rate in that same round, so that a noisy moment counts once. */
async function compare(title, contenders, rounds) {
  const rates = Object.keys(contenders).map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [at, [{ url }, headers]] of Object.values(contenders).entries()) {
      const { perSecond } = await load(url, { era: "modern", calls, expect: "marker", headers, seconds: 1 });
      if (round > 0) rates[at].push(perSecond);
    }
  }
  const rows = Object.keys(contenders).map((name, at) => ({
    "": name,
    "calls a second": median(rates[at]),
    "% of the first": 100 * median(rates[at].map((rate, round) => rate / rates[0][round])),
  }));
  report(title, rows);
}

try {
  const callers = { "intern-*": { policy: { s: { tools: { "crash*": "deny" } } } } };
  box.write(box.userConfig, { mcpServers: { s: stub() }, callers });
  const [named, intern] = [await addToken("ann", box.host), await addToken("intern-1", box.host)];
  const start = (flags, env) => startOnHttp(box, ["gateway", ...flags], { env });
  const open = await start(["--no-auth"]);
  const guarded = await start([
    "--named-tokens",
    "--oauth-issuer",
    issuer.issuer,
    "--public-url",
    PUBLIC_URL,
  ]);
  const scraped = await start(["--no-auth"], {
    OTEL_METRICS_EXPORTER: "prometheus",
    OTEL_EXPORTER_PROMETHEUS_PORT: "0",
  });
  const traced = await start(["--no-auth"], {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `http://127.0.0.1:${collector.address().port}/v1/traces`,
  });
  // The guarded one gets three times the calls below, and must not be the only one that is warm.
  for (const server of [open, scraped, traced])
    await load(server.url, { era: "modern", calls, expect: "marker", seconds: 3 });
  await compare(
    "Tokens: a gateway on HTTP to a stdio server, 32 connections",
    {
      "no token": [open],
      "a named token": [guarded, bearing(named)],
      "an access token (RS256)": [guarded, bearing(await issuer.tokenOf("robot", PUBLIC_URL))],
      "a named token with rules": [guarded, bearing(intern)],
    },
    ROUNDS,
  );
  await compare("Telemetry", { none: [open], metrics: [scraped], "every call traced": [traced] }, 3);
} finally {
  await Promise.all([box.dispose(), issuer.close()]);
  collector.close().closeAllConnections();
}
