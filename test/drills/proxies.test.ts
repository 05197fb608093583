// One set of proxy variables takes an HTTP entry and a confined server by the same route. Every proxy here leads to loopback.
import { createServer } from "node:http";
import { connect, createServer as createSocketServer } from "node:net";
import { listenForTest } from "@mcpyard/testing/yards";
import { describe, expect, onTestFinished, test } from "vitest";
import { canConfine, userBox } from "./confined.mjs";

function join(socket, port) {
  const site = connect(port, "127.0.0.1").on("error", () => {});
  socket
    .on("error", () => {})
    .pipe(site)
    .pipe(socket);
}

const PROXIES = {
  async http(port, seen) {
    const user = ({ headers }) => atob(headers["proxy-authorization"].slice("Basic ".length));
    const proxy = createServer((request, response) => {
      seen.add(`${user(request)} ${new URL(request.url).host}`);
      response.writeHead(403).end();
    }).on("connect", (request, socket) => {
      seen.add(`${user(request)} ${request.url}`);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      join(socket, port);
    });
    return new URL(await listenForTest(proxy)).port;
  },
  /** RFC 1928, with a password and a name. */
  async socks5h(port, seen) {
    const proxy = createSocketServer(async (socket) => {
      const next = () => new Promise((resolve) => socket.once("data", resolve));
      await next();
      socket.write(Buffer.from([5, 2]));
      const user = await next();
      socket.write(Buffer.from([1, 0]));
      const request = await next();
      const [name, password] = [user.subarray(2, 2 + user[1]), user.subarray(3 + user[1])];
      seen.add(`${name}:${password} ${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      join(socket, port);
    });
    await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void proxy.close());
    return proxy.address().port;
  },
};

describe.runIf(canConfine)("ALL_PROXY", () => {
  test.each(Object.keys(PROXIES))("of the kind %s carries both", async (kind) => {
    const site = createServer((_, response) => response.end("from the site"));
    await listenForTest(site);
    const seen = new Set();
    const port = await PROXIES[kind](site.address().port, seen);
    const box = userBox({ ALL_PROXY: `${kind}://me:p%40ss@127.0.0.1:${port}` });
    // The first by a socket, the second as a program that obeys the proxy variables.
    const script = `const [, port] = process.env.http_proxy.match(/(\\d+)$/);
      fetch("http://one.corp.test").then((response) => response.text()).then((first) =>
        require("http").get({ port, host: "127.0.0.1", path: "http://two.corp.test:8080/" }, (response) =>
          response.on("data", (second) => { console.error(first + ", " + second); process.exit(1); })));`;
    box.write(box.userConfig, {
      mcpServers: {
        confined: { command: process.execPath, args: ["-e", script] },
        remote: { type: "http", url: "http://three.corp.test:8080/mcp" },
      },
      policy: { confined: { sandbox: { net: ["*.corp.test"] } } },
    });
    expect((await box.run("tools", "confined")).stderr).toContain("from the site, from the site");
    await box.run("tools", "remote");
    expect([...seen]).toEqual(
      ["one.corp.test:80", "two.corp.test:8080", "three.corp.test:8080"].map((host) => `me:p@ss ${host}`),
    );
  });
});
