// Two replicas of `skills` behind the nginx configuration that the manual gives.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { skillText, startOnHttp } from "@mcpyard/testing/serving";
import { Agent, fetch } from "undici";
import { expect, onTestFinished, test } from "vitest";

const NAME = "mcp.example.com";
const manual = readFileSync(join(repoRoot, "docs/deployment.md"), "utf8");

/** Starts nginx with the manual's block, changed only in its ports and folders. */
async function startNginx(box, replicas) {
  const port = await freePort();
  const keyPair = ["-keyout", "privkey.pem", "-out", "fullchain.pem", "-newkey", "rsa:2048", "-nodes"];
  const subject = ["-subj", `/CN=${NAME}`, "-addext", `subjectAltName=DNS:${NAME}`];
  execFileSync("openssl", ["req", "-x509", ...keyPair, ...subject], { cwd: box.cwd, stdio: "pipe" });
  const site = /```nginx\n(.*?)```/s
    .exec(manual)[1]
    .replace("127.0.0.1:7771", new URL(replicas[0].url).host)
    .replace("127.0.0.1:7772", new URL(replicas[1].url).host)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/ssl/mcpyard", box.cwd);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (use) => `${use}_temp_path ${use};`,
  );
  const log = "log_format served '$request_method $status $upstream_addr'; access_log served.log served;";
  const config = `daemon off; master_process off; pid nginx.pid; events {} http { ${folders.join(" ")} ${log}\n${site} }`;
  const nginx = startProcess("nginx", ["-p", box.cwd, "-e", "stderr", "-c", box.write("nginx.conf", config)]);
  onTestFinished(() => nginx.child.kill("SIGKILL") && nginx.done);

  // The public name is never looked up: it leads to loopback.
  const lookup = (_name, _options, found) => found(null, [{ address: "127.0.0.1", family: 4 }]);
  const dispatcher = new Agent({
    connect: { ca: box.read("fullchain.pem"), lookup, autoSelectFamily: true },
  });
  onTestFinished(() => dispatcher.destroy());
  const proxy = {
    url: `https://${NAME}:${port}/mcp`,
    fetch: (url, init) => fetch(url, { ...init, dispatcher }),
  };
  const status = () =>
    proxy.fetch(proxy.url).then(
      (response) => response.status,
      () => nginx.output.stderr,
    );
  await expect.poll(status).toBe(401);
  return proxy;
}

test("replicas behind nginx serve old and new clients, and go on when one is killed", async () => {
  const box = sandbox();
  const uri = "skill://greet/SKILL.md";
  const edit = (body) => box.write("skills/greet/SKILL.md", skillText("greet", body));
  edit("First");
  const args = [
    "skills",
    "--skill-dir",
    "skills",
    "--allowed-host",
    NAME,
    "--token-file",
    box.write("token", "secret"),
  ];
  const replicas = [await startOnHttp(box, args), await startOnHttp(box, args)];
  const proxy = await startNginx(box, replicas);

  const options = { fetch: proxy.fetch, headers: { authorization: "Bearer secret" } };
  const connectAll = () => Promise.all(CLIENT_KINDS.map((kind) => connectClient(kind, proxy.url, options)));
  /** Four calls in a row from each client, which round robin spreads over the replicas. */
  async function bodies(clients) {
    const seen = new Set();
    for (const { call } of clients) {
      for (let turn = 0; turn < 4; turn++)
        seen.add((await call("read_skill", { slug: "greet" })).structuredContent.body);
    }
    return [...seen];
  }
  async function expectUpdate(clients, body) {
    await Promise.all(clients.map(({ subscribe }) => subscribe([uri])));
    edit(body);
    for (const { notifications } of clients) {
      await expect.poll(() => notifications.map(({ params }) => params?.uri)).toContain(uri);
    }
    await expect.poll(() => bodies(clients)).toEqual([body]);
  }

  const early = await connectAll();
  expect(await bodies(early)).toEqual(["First"]);
  const lastCalls = () => new Set(box.read("served.log").trim().split("\n").slice(-4));
  await expect.poll(lastCalls).toEqual(new Set(replicas.map(({ url }) => `POST 200 ${new URL(url).host}`)));
  await expectUpdate(early, "Second");

  replicas[0].child.kill("SIGKILL");
  await replicas[0].done;
  expect(await bodies(early)).toEqual(["Second"]);
  const late = await connectAll();
  expect(await bodies(late)).toEqual(["Second"]);
  await expectUpdate(late, "Third");
});
