import dns from "node:dns";
import { createServer } from "node:http";
import { explainError } from "@mcpyard/core";
import { freePort, sandbox } from "@mcpyard/testing";
import { textOf } from "@mcpyard/testing/upstreams";
import { listenForTest, mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { approveServer, reviewServer } from "@mcpyard/trust";
import { describe, expect, onTestFinished, test, vi } from "vitest";

async function setUp(entry = {}, options = {}) {
  const [box, mock] = [sandbox(), await mockHttp()];
  const connection = (await yardOf(box, { s: { ...mock.entry, ...entry } }, options)).connection("s");
  const known = () => connection.catalogue.tools?.map((tool) => tool.name);
  return { box, mock, connection, known };
}

const EVENTS = { "content-type": "text/event-stream" };

describe("credentials", () => {
  test.each(["user", "local", "project", "cli", "claude"])(
    "a %s header is expanded, or names its unset variable",
    async (scope) => {
      const [box, mock] = [sandbox(), await mockHttp()];
      const mcpServers = { s: { ...mock.entry, headers: { Authorization: "Bearer ${MY_TOKEN}" } } };
      const file = {
        user: box.userConfig,
        local: box.userConfig,
        project: ".mcp.json",
        cli: "x.json",
        claude: "~/.claude.json",
      };
      box.write(
        file[scope],
        scope === "local" ? { projects: { [box.cwd]: { mcpServers } } } : { mcpServers },
      );
      if (scope === "project") await approveServer("s", reviewServer("s", box.host).digest, box.host);
      const options = {
        mcpConfig: scope === "cli" ? ["x.json"] : [],
        sources: [{ name: "t", mcpServers: { other: (await mockHttp()).entry } }],
      };

      const unset = await yardOf(box, undefined, options);
      expect((await unset.listTools()).map(({ server }) => server)).toEqual(["other"]);
      expect([unset.connection("s").error.message, mock.requests]).toEqual([
        expect.stringContaining("MY_TOKEN"),
        [],
      ]);
      await (await yardOf(box, undefined, { ...options, env: { MY_TOKEN: "abc" } })).callTool("mcp__s__echo");
      expect(new Set(mock.requests.map(({ headers }) => headers.authorization))).toEqual(
        new Set(["Bearer abc"]),
      );
    },
  );

  test.each([
    ["authorization", "HTTP_ERROR"],
    ["x-api-key", "AUTH_REQUIRED"],
  ])(
    "a helper for %s runs once, and once more for requests that are refused together",
    async (name, code) => {
      const headersHelper = `echo . >> runs; echo "{\\"${name}\\": \\"Bearer v$(grep -c . runs)\\"}"`;
      const { box, mock, connection } = await setUp({ headersHelper });
      let valid = "Bearer v1";
      mock.intercept = ({ headers }, response) => headers[name] !== valid && response.writeHead(401).end();
      await connection.connect();
      await expect.poll(() => mock.streams.size).toBe(1);
      valid = "Bearer v2";
      await Promise.all([1, 2, 3].map(() => connection.callTool("echo")));
      expect(box.read("runs")).toBe(".\n.\n");
      valid = "nothing";
      await expect(connection.callTool("echo")).rejects.toMatchObject({ code });
      expect(box.read("runs")).toBe(".\n.\n.\n");
    },
  );

  test.each([
    ["echo locked >&2; exit 4", "exited with code 4\nIts stderr ended with:\n  locked"],
    ["echo canary-token", "did not print a JSON object"],
    [`printf '%s' '{"A": "canary\\nB: 1"}'`, "did not print a JSON object"],
    ["yes canary", "more than the limit"],
  ])("the helper %j fails before any request, and is not quoted", async (headersHelper, reason) => {
    const { mock, connection } = await setUp({ headersHelper });
    const error = await connection.connect().catch(explainError);
    expect([error, mock.requests]).toEqual([expect.stringContaining(reason), []]);
    expect(error).not.toContain("canary");
  });

  test("a user and password in the URL become a header, and an echo of a secret is masked", async () => {
    const mock = await mockHttp();
    mock.intercept = ({ headers, url }, response) =>
      response.writeHead(403).end(`no ${headers.authorization} at ${url}`);
    const yard = await yardOf(sandbox(), {
      s: { type: "http", url: `${mock.url.replace("//", "//ann:p%40ss@")}?key=canary-query` },
    });
    const error = await yard.connection("s").connect().catch(explainError);
    expect(mock.requests[0].headers.authorization).toBe(`Basic ${btoa("ann:p@ss")}`);
    expect(error).toContain("HTTP 403: no Basic *** at /mcp?key=***");
  });

  test("they never follow a redirect to another origin", async () => {
    const { mock, connection } = await setUp({ headers: { "X-Key": "canary" } });
    const other = await mockHttp();
    mock.intercept = (_, response) => response.writeHead(307, { location: other.url }).end();
    await expect(connection.connect()).rejects.toThrow(other.url);
    expect(other.requests).toEqual([]);
  });
});

describe("sessions and streams", () => {
  test("a forgotten session is opened again once, listed again, and the refused calls are sent again", async () => {
    const { mock, connection, known } = await setUp();
    await connection.connect();
    mock.sessions.clear();
    mock.tools = [toolNamed("echo"), toolNamed("new")];
    const results = await Promise.all([1, 2, 3].map(() => connection.callTool("echo")));
    expect([results.map(textOf), mock.count("initialize")]).toEqual([Array(3).fill("called echo"), 2]);
    await expect.poll(known).toEqual(["echo", "new"]);

    mock.intercept = (_, response, { method }) => method === "tools/call" && response.writeHead(404).end();
    await expect(connection.callTool("echo")).rejects.toMatchObject({ code: "SESSION_EXPIRED" });
    expect(mock.count("initialize")).toBe(3);
  });

  test.each([
    ["before its headers", (response) => response.destroy()],
    ["in its stream", (response) => response.writeHead(200, EVENTS).end(": nothing\n\n")],
    [
      "in a stream that cannot be resumed",
      (response) => response.writeHead(200, EVENTS).end("id: 1\nretry: 1\ndata:\n\n"),
    ],
    [
      "with garbage",
      (response) => response.writeHead(200, { "content-type": "application/json" }).end("{oops"),
    ],
  ])("a call that is cut off %s fails, and is not sent again", async (_, cut) => {
    const { mock, connection } = await setUp();
    await connection.connect();
    mock.intercept = ({ headers }, response, { method }) =>
      (method === "tools/call" && cut(response)) || (headers["last-event-id"] && response.destroy());
    await expect(connection.callTool("echo")).rejects.toThrow('"s"');
    mock.intercept = undefined;
    expect([textOf(await connection.callTool("echo")), mock.count("tools/call")]).toEqual(["called echo", 2]);
  });

  test("a quiet stream that is cut is opened again, and what was missed is listed", async () => {
    const { mock, connection, known } = await setUp();
    await connection.connect();
    await expect.poll(() => mock.streams.size).toBe(1);
    let refusals = 1;
    mock.intercept = (_, response, { method }) =>
      method === "GET" && refusals-- > 0 && response.writeHead(502).end();
    mock.tools = [toolNamed("missed")];
    for (const stream of mock.streams) stream.destroy();
    await expect.poll(known).toEqual(["missed"]);
    mock.tools = [toolNamed("announced")];
    mock.announce();
    await expect.poll(known).toEqual(["announced"]);
    expect(mock.count("initialize")).toBe(1);
  });

  test.each(["application/json", "text/event-stream"])(
    "an oversized %s answer fails only its call",
    async (type) => {
      const { mock, connection } = await setUp({}, { maxMessageBytes: 1 << 20 });
      await connection.connect();
      mock.intercept = (_, response, { id, params }) => {
        const json = JSON.stringify({
          result: { content: [{ type: "text", text: "x".repeat(2 << 20) }] },
          jsonrpc: "2.0",
          id,
        });
        return (
          params?.arguments.big &&
          response
            .writeHead(200, { "content-type": type })
            .end(type.endsWith("json") ? json : `data: ${json}\n\n`)
        );
      };
      await expect(connection.callTool("echo", { big: true })).rejects.toMatchObject({
        code: "LIMIT_EXCEEDED",
      });
      expect(textOf(await connection.callTool("echo"))).toBe("called echo");
    },
  );

  test("an older server that fails on the probe is still reached, and is told when its session ends", async () => {
    const { mock, connection } = await setUp();
    mock.intercept = (_, response, { method }) =>
      method === "server/discover" && response.writeHead(500).end();
    await connection.connect();
    await connection.close();
    expect(mock.count("DELETE")).toBe(1);
  });

  test("endless pages stop at the limit", async () => {
    const answer = (id, result) => Response.json({ jsonrpc: "2.0", id, result });
    let pages = 0;
    const fetch = async (url, init) => {
      const { id, method } = JSON.parse(init.body ?? "{}");
      return method === "tools/list"
        ? answer(id, { tools: [], nextCursor: `${++pages}` })
        : globalThis.fetch(url, init);
    };
    const { connection } = await setUp({}, { fetch });
    await expect(connection.connect()).rejects.toThrow("limit of 1000 pages");
    expect(pages).toBe(1_000);
  });

  test("a closed port and a web page are each named as the cause", async () => {
    const page = await listenForTest(
      createServer((_, response) => response.setHeader("content-type", "text/html").end("<html>")),
    );
    const yard = await yardOf(sandbox(), {
      closed: { url: `http://127.0.0.1:${await freePort()}/mcp` },
      page: { url: page },
    });
    await yard.listTools();
    expect(yard.connections().map(({ state, error }) => [state, error.message])).toEqual([
      ["failed", expect.stringContaining("ECONNREFUSED")],
      ["failed", expect.stringContaining("text/html")],
    ]);
  });
});

describe("proxies", () => {
  /** Whether the proxy and the server itself were asked. Each name resolves to the mock. */
  async function route(host, variables) {
    const [proxy, server] = [await mockHttp(), await mockHttp()];
    const lookup = vi
      .spyOn(dns, "lookup")
      .mockImplementation((_name, options, done) =>
        options.all ? done(null, [{ address: "127.0.0.1", family: 4 }]) : done(null, "127.0.0.1", 4),
      );
    onTestFinished(() => lookup.mockRestore());
    const env = Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [
        name,
        value.replace("PROXY", new URL(proxy.url).host),
      ]),
    );
    const yard = await yardOf(sandbox(), { s: { url: server.url.replace("127.0.0.1", host) } }, { env });
    await yard.callTool("mcp__s__echo");
    await yard.close();
    return [proxy.requests.length > 0 && "proxy", server.requests.length > 0 && "direct"]
      .filter(Boolean)
      .join();
  }

  test.each([
    ["mcp.test", { HTTP_PROXY: "http://PROXY" }, "proxy"],
    ["mcp.test", { http_proxy: "PROXY" }, "proxy"],
    ["mcp.test", { ALL_PROXY: "http://PROXY" }, "proxy"],
    ["mcp.test", { HTTP_PROXY: "http://PROXY", no_proxy: "other, .test" }, "direct"],
    ["mcp.test", { http_proxy: "http://PROXY", NO_PROXY: "*" }, "direct"],
    ["mcp.test", { HTTPS_PROXY: "http://PROXY" }, "direct"],
    ["127.0.0.1", { HTTP_PROXY: "http://PROXY" }, "direct"],
    ["localhost", { HTTP_PROXY: "http://PROXY" }, "direct"],
  ])("%s with %j goes %s", async (host, variables, expected) => {
    expect(await route(host, variables)).toBe(expected);
  });
});
