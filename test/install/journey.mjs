// A host's program, for every runtime and bundler. It reaches each dependency that is CommonJS or lazy.
// Its arguments are a server that needs sign-in, and a plain HTTP endpoint.
import { openYard } from "@mcpyard/client";
import { signIn } from "@mcpyard/client/auth";
import { modelTools, toModelResult } from "@mcpyard/client/models";
import { listShared } from "@mcpyard/client/sharing";
import { serveHttp } from "@mcpyard/http";
import { saveServer } from "@mcpyard/manage";
import { planBundle } from "@mcpyard/mcpb";
import { createPassthroughServer } from "@mcpyard/server-passthrough";
import { createSkillsServer } from "@mcpyard/server-skills";
import { startTelemetry } from "@mcpyard/telemetry/sdk";

const app = { name: "acme", version: "1.0.0" };

async function main(corpUrl, endpointUrl) {
  const token = crypto.randomUUID();
  const tools = [{ name: "ask", inputSchema: { type: "object", required: ["q"] }, url: endpointUrl }];
  const servers = {
    skills: createSkillsServer({ app, skillDirs: ["skills"] }),
    passthrough: createPassthroughServer({ app, tools }),
  };
  const listeners = [];
  for (const [name, server] of Object.entries(servers)) {
    listeners.push(await serveHttp(server, { listen: "127.0.0.1:0", token }));
    const entry = { url: `${listeners.at(-1).url}`, headers: { Authorization: `Bearer ${token}` } };
    await saveServer(name, entry, { app, scope: "user" });
  }
  await saveServer("corp", { url: corpUrl }, { app, scope: "user" });
  await (await planBundle("demo.mcpb", { app, scope: "user" })).install();

  const installs = [];
  const yard = await openYard({ app, onInstall: ({ phase }) => installs.push(phase) });
  const telemetry = await startTelemetry();
  telemetry.observeYard(yard);
  const onPrompt = async ({ url }) => void (await (await fetch(url)).text());
  await signIn(yard.connection("corp").server, { app, openBrowser: false, onPrompt });
  const listed = await modelTools(yard, { onError: (error) => console.error(error) });
  const call = async (name, args) =>
    toModelResult(await listed.find((tool) => tool.name === `mcp__${name}`).handler(args)).text;
  const answers = {
    stdio: await call("everything__get-sum", { a: 2, b: 3 }),
    envFile: await call("stub__env", { name: "FROM_FILE" }),
    bundle: await call("demo__echo", { text: "bundled" }),
    http: await call("skills__read_skill", { slug: "review" }),
    passthrough: await call("passthrough__ask", { q: 1 }),
    refused: await call("passthrough__ask", {}),
    signedIn: await call("corp__hello", {}),
    shared: await call("shared__pid", {}),
    sharedBy: (await listShared({ app })).map(({ pid }) => `${pid}`),
    npx: await call("tiny__built", {}),
    install: installs.at(-1),
    pid: await call("stub__pid", {}),
  };
  console.log(JSON.stringify(answers));
  if (process.env.DIE) process.kill(process.pid, "SIGKILL");
  await yard.close();
  for (const open of [...listeners, ...Object.values(servers), telemetry]) await open.close();
}

main(...process.argv.slice(2));
