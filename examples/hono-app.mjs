// The skills server under a path of your own Hono app, behind the Host, Origin and token guards.
// MCPYARD_TOKEN=secret node examples/hono-app.mjs SKILL_DIR [PORT]
import { serve } from "@hono/node-server";
import { createEndpoint, readToken } from "@mcpyard/http";
import { createSkillsServer } from "@mcpyard/server-skills";
import { Hono } from "hono";

const [folder = "skills", port = "3000"] = process.argv.slice(2);
const skills = createSkillsServer({ skillDirs: [folder] });
// With MCPYARD_TOKEN unset this throws, rather than let everyone in.
const endpoint = createEndpoint(skills, { port: Number(port), token: readToken() ?? "" });

const app = new Hono();
app.get("/", (context) => context.text("My app"));
app.all("/agents/skills", (context) => endpoint.fetch(context.req.raw));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(port) }, () => console.log("Listening"));
