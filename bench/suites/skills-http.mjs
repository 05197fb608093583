// `read_skill` over HTTP beside tmcp and the SDK as documented: rate, memory, and 1,000 subscribers.
import assert from "node:assert";
import { post } from "@mcpyard/testing/mcp-requests";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { skillText } from "@mcpyard/testing/serving";
import { load, loadSideBySide, residentMb } from "../lib/http-load.mjs";
import { report } from "../lib/measure.mjs";
import { MARKER, withHttpServers, writeSkills } from "../lib/skills.mjs";

const box = createSandbox();
const { folder, slugs } = writeSkills(box, 200);
const calls = slugs.map((slug) => ({ params: { name: "read_skill", arguments: { slug } } }));
const each = (servers, pick) =>
  Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, pick(server)]));

async function compare(servers) {
  const rows = [];
  for (const era of ["modern", "legacy"]) {
    const rates = await loadSideBySide(
      each(servers, ({ url }) => url),
      { era, calls, expect: MARKER },
    );
    rows.push({ work: `${era}, a second`, ...rates, "× tmcp": rates.mcpyard / rates.tmcp });
  }
  rows.push({ work: "resident MB", ...each(servers, ({ child }) => residentMb(child.pid)) });
  report("read_skill over HTTP: 200 skills of 2 kB, 32 connections", rows);
}

async function soak({ url, child }) {
  const rows = [];
  for (let done = 0; done < 1_000_000; ) {
    const era = rows.length % 2 ? "legacy" : "modern";
    done += (await load(url, { era, calls, expect: MARKER, seconds: 15 })).requests;
    rows.push({ calls: done, "resident MB": residentMb(child.pid) });
  }
  report("Memory over a million calls", rows);
}

async function fanOut({ url, child }, era) {
  const uri = "skill://skill-1/SKILL.md";
  const abort = new AbortController();
  const listen = post("modern", "subscriptions/listen", { notifications: { resourceSubscriptions: [uri] } });
  const request = era === "modern" ? listen : { headers: { accept: "text/event-stream" } };
  const streams = [];
  for (let count = 0; count < 1_000; count++)
    streams.push(await fetch(url, { ...request, signal: abort.signal }));
  const heard = streams.map(async ({ body }) => {
    let text = "";
    for await (const chunk of body.values({ preventCancel: true })) {
      text += Buffer.from(chunk);
      if (text.includes("notifications/resources/updated")) return;
    }
    assert.fail("a stream ended without the update");
  });
  const start = performance.now();
  box.write(`${folder}/skill-1/SKILL.md`, skillText("skill-1", `${era} ${MARKER}`));
  await Promise.all(heard);
  const row = {
    era,
    "ms from the edit to the last": performance.now() - start,
    "resident MB": residentMb(child.pid),
  };
  abort.abort();
  return row;
}

try {
  await withHttpServers(box, ["mcpyard", "tmcp", "sdk", "hono"], folder, compare);
  await withHttpServers(box, ["mcpyard"], folder, async ({ mcpyard }) => {
    await soak(mcpyard);
    report("1,000 subscribers", [await fanOut(mcpyard, "modern"), await fanOut(mcpyard, "legacy")]);
  });
} finally {
  await box.dispose();
}
