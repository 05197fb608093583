import { join } from "node:path";
import { freePort, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { skillText } from "@mcpyard/testing/serving";
import { expect, onTestFinished, test } from "vitest";
import { runAgent } from "../agent-loop.mjs";

const filesystem = { command: join(repoRoot, "node_modules/.bin/mcp-server-filesystem"), args: ["."] };

function startExample(box, name, args = [], env = {}) {
  const running = startProcess(process.execPath, [join(repoRoot, "examples", name), ...args], {
    cwd: box.cwd,
    env: { ...box.env, ...env },
  });
  onTestFinished(() => void running.child.kill());
  return running;
}

test("the agent loop adds a server with the user's yes, and then calls it", async () => {
  const box = sandbox();
  box.write("a.txt", "from the file");
  const replies = [
    { tool: "McpConfig", input: { action: "add", name: "fs", config: filesystem } },
    { tool: "mcp__fs__read_text_file", input: { path: "a.txt" } },
  ];
  const offered = [];
  function model(messages, tools) {
    offered.push(tools.some(({ name }) => name === "mcp__fs__read_text_file"));
    return replies.shift() ?? { text: messages.at(-1).text };
  }
  expect(await runAgent("Read a.txt", { ...box.host, model, ask: () => true })).toBe("from the file");
  expect(offered).toEqual([false, true, true]);
});

test("the host keeps its own servers and approvals, and starts none of the user's", async () => {
  const box = sandbox();
  const witness = { mcpServers: { theirs: { command: "touch", args: [box.path("started")] } } };
  box.write("~/.claude.json", witness);
  box.write(box.userConfig, witness);
  box.write(".mcp.json", { mcpServers: { repo: filesystem } });
  box.write("a.txt", "from the file");
  expect((await box.run(["approve", "repo", "--yes"])).code).toBe(0);
  function acme(...args) {
    const { child, done } = startExample(box, "host.mjs", args);
    child.stdin.end("y\n");
    return done;
  }

  expect(await acme("add", "fs", filesystem.command, box.cwd)).toMatchObject({ code: 0 });
  expect(box.read("~/.config/acme/config.json")).toContain('"fs"');
  expect((await acme("tools")).stdout).toMatch(/^(mcp__fs__\w+\n)+$/);
  expect(await acme("tools", "repo")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("acme approve repo"),
  });
  expect((await acme("approve", "repo")).stdout).toContain("mcp-server-filesystem");
  expect((await acme("call", "mcp__repo__read_text_file", '{"path":"a.txt"}')).stdout).toBe(
    "from the file\n",
  );
  expect(box.exists("started")).toBe(false);
});

test("the REPL opens the panel and gets control back", async () => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { fs: filesystem } });
  const { child, output, done } = startExample(box, "repl.mjs");
  child.stdin.write("/mcp\n");
  await expect.poll(() => output.stdout).toContain("1 configured");
  child.stdin.write("q");
  await expect.poll(() => output.stdout).toMatch(/› $/);
  child.stdin.end("/tools\n/exit\n");
  expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining("mcp__fs__read_text_file") });
});

test("the Hono app serves skills behind the guards, beside its own route", async () => {
  const box = sandbox();
  box.write("skills/review/SKILL.md", skillText("review"));
  const origin = `http://127.0.0.1:${await freePort()}`;
  const url = `${origin}/agents/skills`;
  const { output } = startExample(box, "hono-app.mjs", ["skills", new URL(origin).port], {
    MCPYARD_TOKEN: "t0ken",
  });
  await expect.poll(() => output.stdout).toContain("Listening");
  const headers = { Authorization: "Bearer t0ken" };
  box.write(box.userConfig, { mcpServers: { skills: { url, headers } } });
  expect((await box.run(["call", "skills", "read_skill", "slug=review"])).stdout).toContain("Do review.");
  expect(await (await fetch(origin)).text()).toBe("My app");
  expect((await fetch(url)).status).toBe(401);
  expect((await fetch(url, { headers: { ...headers, Origin: "http://other.invalid" } })).status).toBe(403);
});

test("the SDK 1.x host lists the embedded server's skills", async () => {
  const box = sandbox();
  box.write("skills/review/SKILL.md", skillText("review"));
  expect(await startExample(box, "sdk-1-host.mjs", ["skills"]).done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^review: /),
  });
});

test("the plain SDK client signs in once, and stays signed in", async () => {
  const [box, { url }] = [sandbox(), await oauthMock()];
  const first = startExample(box, "oauth-sdk-client.mjs", [url]);
  await expect.poll(() => first.output.stdout).toMatch(/^Open \S+\n/);
  await fetch(first.output.stdout.slice(5).trim());
  expect((await first.done).code).toBe(0);
  expect(await startExample(box, "oauth-sdk-client.mjs", [url]).done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^hello\n/),
  });
});
