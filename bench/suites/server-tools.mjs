// Each tool of `skills`, `serve` and `passthrough`, one call at a time, on both transports.
import assert from "node:assert";
import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { messagesIn, post } from "@mcpyard/testing/mcp-requests";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { onStdio, skillText, startOnHttp } from "@mcpyard/testing/serving";
import { residentMb } from "../lib/http-load.mjs";
import { report, timeSideBySide } from "../lib/measure.mjs";
import { launch, MARKER, withHttpServers, writeSkills } from "../lib/skills.mjs";
import { connectStdio } from "../lib/stdio-client.mjs";

const box = createSandbox();
const agent = new Agent({ keepAlive: true });

const overHttp = (url) => async (method, params) => {
  const { body, ...options } = post("modern", method, params);
  const [response] = await once(request(url, { ...options, agent }).end(body), "response");
  return messagesIn(await text(response)).at(-1).result;
};

/** A step that calls a tool, and checks that the answer holds `expected`. */
const calling = (send, name, args, expected) => async () => {
  const { content, isError } = await send("tools/call", { name, arguments: args });
  assert(!isError && content[0].text.includes(expected), content[0].text.slice(0, 500));
};

/** Rows of the first and the median time of each `[label, tool, args, expected]`, by each of `senders`. */
async function timeCalls(senders, calls, rounds = 25) {
  const rows = [];
  for (const [label, ...call] of calls) {
    const steps = Object.fromEntries(
      Object.entries(senders).map(([name, send]) => [name, calling(send, ...call)]),
    );
    const [first] = Object.values(await timeSideBySide(steps, { rounds: 1, warmUp: 0 }));
    rows.push({ call: label, "first, on stdio": first, ...(await timeSideBySide(steps, { rounds })) });
  }
  return rows;
}

async function withBoth(args, env, work) {
  const stdio = await connectStdio(onStdio(box, args, env), "modern");
  const http = await startOnHttp(box, args, { env });
  await work({ stdio: stdio.request, HTTP: overHttp(http.url) }, stdio.child);
  http.child.kill();
  await stdio.close();
}

async function skills(count) {
  const { folder } = writeSkills(box, count);
  const read = ["read_skill", "read_skill", { slug: "skill-7" }, MARKER];
  const start = performance.now();
  const alone = await connectStdio(launch(box, "mcpyard", "stdio", folder), "modern");
  await calling(alone.request, ...read.slice(1))();
  const scale = {
    "start to read_skill, ms": performance.now() - start,
    "resident MB": residentMb(alone.child.pid),
  };
  const edited = performance.now();
  box.write(`${folder}/skill-1/SKILL.md`, skillText("skill-1", "Edited"));
  const params = { name: "read_skill", arguments: { slug: "skill-1" } };
  while ((await alone.request("tools/call", params)).structuredContent.body !== "Edited") await sleep(2);
  report(`${count} skills`, [{ ...scale, "an edit is served after, ms": performance.now() - edited }]);
  await alone.close();

  await withBoth(["skills", "--skill-dir", folder], {}, async (senders) => {
    await Promise.all(Object.values(senders).map((send) => calling(send, ...read.slice(1))()));
    const rows = await timeCalls(senders, [
      read,
      ["list_skills", "list_skills", {}, "skill-0"],
      ["list_skills with a query", "list_skills", { query: "skill 17" }, "skill-17"],
      ["list_skill_references", "list_skill_references", { slug: "skill-0" }, "notes.md"],
      ["read_skill_references", "read_skill_references", { slug: "skill-0" }, MARKER],
      ["read_skill_files", "read_skill_files", { uris: ["skill://skill-0/notes.md"] }, MARKER],
    ]);
    rows.push(...(await timeCalls(senders, [["reload", "reload", {}, '"changed":[]']], 3)));
    await withHttpServers(box, ["tmcp", "sdk"], folder, async (peers) => {
      for (const [name, { url }] of Object.entries(peers)) {
        const stdio = await connectStdio(launch(box, name, "stdio", folder), "modern");
        const [row] = await timeCalls({ stdio: stdio.request, HTTP: overHttp(url) }, [read]);
        rows.push({ ...row, call: `read_skill of ${name}` });
        await stdio.close();
      }
    });
    report(`Tools with ${count} skills, in ms`, rows);
  });
}

async function others() {
  const rows = [];
  box.write("bin/xdg-open", "#!/bin/sh\n", { mode: 0o755 });
  await withBoth(["serve"], { PATH: box.path("bin") }, async (senders) => {
    rows.push(
      ...(await timeCalls(senders, [["open", "open", { path: "https://example.invalid" }, "opened"]])),
    );
  });
  const service = createServer(({ url }, response) => response.end("done".padStart(Number(url.slice(1)))));
  await once(service.listen(0, "127.0.0.1"), "listening");
  const tool = {
    name: "get",
    inputSchema: { type: "object" },
    url: `http://127.0.0.1:${service.address().port}/{size}`,
  };
  await withBoth(["passthrough", "--tool", JSON.stringify(tool)], {}, async (senders) => {
    rows.push(...(await timeCalls(senders, [["passthrough, 2 kB", "get", { size: 2_000 }, "done"]])));
    rows.push(
      ...(await timeCalls(senders, [["passthrough, 10 MB", "get", { size: 10_000_000 }, "done"]], 5)),
    );
  });
  service.close();
  report("Other tools, in ms", rows);
}

try {
  for (const count of [20, 5_000]) await skills(count);
  await others();
} finally {
  agent.destroy();
  await box.dispose();
}
