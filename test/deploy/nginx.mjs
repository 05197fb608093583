import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, repoRoot, startProcess } from "@mcpyard/testing";
import { Agent, fetch } from "undici";
import { expect, onTestFinished } from "vitest";

export const NAME = "mcp.example.com";
export const manual = readFileSync(join(repoRoot, "docs/deployment.md"), "utf8");

/** Starts nginx with the manual's block, changed only in its ports and folders. */
export async function startNginx(box, replicas, edit = (site) => site) {
  const port = await freePort();
  const keyPair = ["-keyout", "privkey.pem", "-out", "fullchain.pem", "-newkey", "rsa:2048", "-nodes"];
  const subject = ["-subj", `/CN=${NAME}`, "-addext", `subjectAltName=DNS:${NAME}`];
  execFileSync("openssl", ["req", "-x509", ...keyPair, ...subject], { cwd: box.cwd, stdio: "pipe" });
  const site = edit(/```nginx\n(.*?)```/s.exec(manual)[1])
    .replace("127.0.0.1:7701", new URL(replicas[0].url).host)
    .replace("127.0.0.1:7702", new URL(replicas[1].url).host)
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
    output: nginx.output,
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
