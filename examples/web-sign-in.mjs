// A web backend that signs its users in to an MCP server. Start several: a sign-in may begin on one
// instance and finish on another.
// node examples/web-sign-in.mjs SERVER_URL PORT PUBLIC_URL STORE_FOLDER
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { explainError, replaceFile, withLock } from "@mcpyard/core";
import { createAuth } from "@mcpyard/oauth";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Hono } from "hono";

const [serverUrl = "", port, publicUrl, folder = ""] = process.argv.slice(2);

/** @param {string} key */
const fileOf = (key) => join(folder, encodeURIComponent(key));
/** @type {import("@mcpyard/oauth").AuthStore} Stands in for your database. */
const store = {
  get: (key) =>
    readFile(fileOf(key), "utf8").catch((error) =>
      error.code === "ENOENT" ? undefined : Promise.reject(error),
    ),
  set: (key, value) => replaceFile(fileOf(key), value, { mode: 0o600 }),
  delete: (key) => rm(fileOf(key), { force: true }),
  lock: (name, work) => withLock(fileOf(name), work),
};

/** @param {import("hono").Context} c */
function authOf(c) {
  // Take the user from your own session. Here, a proxy in front has set this header.
  const user = c.req.header("x-user");
  return createAuth(serverUrl, { store, user, redirectUri: `${publicUrl}/callback` });
}

const app = new Hono()
  .get("/connect", async (c) => c.redirect((await authOf(c).beginSignIn()).url))
  .get("/callback", async (c) => c.text((await authOf(c).finishSignIn(c.req.url)).outcome))
  .get("/tools", async (c) => {
    const client = new Client({ name: "my-backend", version: "1.0.0" });
    await client.connect(new StreamableHTTPClientTransport(new URL(serverUrl), { fetch: authOf(c).fetch }));
    const { tools } = await client.listTools().finally(() => client.close());
    return c.text(tools.map(({ name }) => name).join());
  })
  .onError((error, c) => c.text(explainError(error), 400));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(port) }, () => console.log("Listening"));
