import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { createSandbox, freePort, hasPrograms, sandbox } from "@mcpyard/testing";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { rpc } from "@mcpyard/testing/mcp-requests";
import { announcedUrl, onStdio, skillText, startOnHttp } from "@mcpyard/testing/serving";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const box = createSandbox();
const service = createServer(async (request, response) => {
  response.end(JSON.stringify({ body: await text(request), headers: request.headers }));
});
const env = { PATH: `${box.path("bin")}:${box.env.PATH}` };
const args = {};
const http = {};

beforeAll(async () => {
  await once(service.listen(0, "127.0.0.1"), "listening");
  box.write(box.userConfig, '{ "profiles": [ broken');
  box.write(".mcp.json", "{ broken");
  box.write("~/.config/mcpyard/skills/greet/SKILL.md", skillText("greet"));
  for (const opener of ["xdg-open", "open"]) box.write(`bin/${opener}`, "#!/bin/sh\n", { mode: 0o755 });
  const url = `http://127.0.0.1:${service.address().port}/decide`;
  args.skills = [
    "mcp",
    "skills",
    "--skill-dir",
    '{"dir":"~/.config/mcpyard/skills","ignore":[],"watch":true}',
  ];
  args.serve = ["mcp", "serve"];
  args.passthrough = [
    "mcp",
    "passthrough",
    "--tool",
    `{"name":"decide","inputSchema":{"type":"object"},"url":"${url}"}`,
  ];
  for (const name of Object.keys(args)) http[name] = await startOnHttp(box, args[name], { env });
});
afterAll(async () => {
  service.close();
  await box.dispose();
});

const CALLS = {
  skills: ["read_skill", { slug: "greet" }, "skill://greet/SKILL.md"],
  serve: ["open", { path: "https://example.invalid" }, '{"opened":"https://example.invalid/"}'],
  passthrough: ["decide", { a: 1 }, String.raw`{\"a\":1}`],
};

describe.each(CLIENT_KINDS)("%s, with a broken user config", (kind) => {
  describe.each(["stdio", "HTTP"])("on %s", (transport) => {
    test.each(Object.keys(CALLS))("uses %s", async (name) => {
      const target = transport === "HTTP" ? http[name].url : onStdio(box, args[name], env);
      const { client, call, isModern, subscribe, notifications } = await connectClient(kind, target);
      const [tool, input, expected] = CALLS[name];
      const { tools, ttlMs } = await client.listTools();
      expect(tools.map((listed) => listed.name)).toContain(tool);
      expect(ttlMs).toBe(isModern ? { stdio: 86_400_000, HTTP: 0 }[transport] : undefined);
      expect((await call(tool, input)).content[0].text).toContain(expected);
      if (name !== "skills") return;

      const uri = "skill://greet/SKILL.md";
      const edited = skillText("greet", `Edited for ${kind} on ${transport}`);
      await subscribe([uri]);
      box.write("~/.config/mcpyard/skills/greet/SKILL.md", edited);
      await expect
        .poll(() => notifications)
        .toContainEqual(
          expect.objectContaining({
            method: "notifications/resources/updated",
            params: expect.objectContaining({ uri }),
          }),
        );
      await expect.poll(async () => (await client.readResource({ uri })).contents[0].text).toBe(edited);
    });
  });
});

test("our own client needs only the URL", async () => {
  const user = sandbox();
  user.write(user.userConfig, { mcpServers: { "skills-http": { url: http.skills.url } } });
  const { stdout, code } = await user.run(["call", "skills-http", "read_skill", "slug=greet"]);
  expect([code, JSON.parse(stdout).uri]).toEqual([0, "skill://greet/SKILL.md"]);
});

test.runIf(hasPrograms("curl"))("curl with a foreign Origin gets 403", async () => {
  const request = [
    "-X",
    "POST",
    http.skills.url,
    "-H",
    "Origin: http://evil.example",
    "-H",
    "Mcp-Method: initialize",
    "-d",
    "{...}",
  ];
  const { stdout } = await promisify(execFile)("curl", [
    "-s",
    "-o",
    "/dev/null",
    "-w",
    "%{http_code}\n",
    ...request,
  ]);
  expect(stdout).toBe("403\n");
});

test("a server without a token says so on stderr, and prints nothing on stdout", () => {
  expect(http.serve.output).toEqual({
    stdout: "",
    stderr: expect.stringMatching(/^warning: .*unauthenticated/),
  });
});

test("passthrough forwards the headers that it names, but never our token", async () => {
  const url = `http://127.0.0.1:${service.address().port}/`;
  const tool = {
    name: "t",
    inputSchema: { type: "object" },
    url,
    forwardHeaders: ["X-Tenant", "Authorization"],
  };
  const listen = ["--transport", "http", "--listen", `${await freePort()}`];
  const running = box.start(["passthrough", "--tools-file", box.write("tools.json", [tool]), ...listen], {
    env: { MCPYARD_TOKEN: "CANARY" },
  });
  const headers = { authorization: "Bearer CANARY", "x-tenant": "a", "x-other": "b" };
  const { result } = await rpc(
    await announcedUrl(running),
    "legacy",
    "tools/call",
    { name: "t" },
    { headers },
  );
  expect(JSON.parse(result.content[0].text).headers["x-tenant"]).toBe("a");
  expect(result.content[0].text).not.toMatch(/CANARY|x-other/);
});

test("passthrough goes through the proxy that the environment names", async () => {
  const tool = { name: "t", inputSchema: { type: "object" }, url: "http://api.invalid/" };
  const proxy = { HTTP_PROXY: `http://127.0.0.1:${service.address().port}` };
  const { call } = await connectClient(
    "SDK 1.x",
    onStdio(box, ["passthrough", "--tool", JSON.stringify(tool)], proxy),
  );
  expect(JSON.parse((await call("t")).content[0].text).headers.host).toBe("api.invalid");
});
