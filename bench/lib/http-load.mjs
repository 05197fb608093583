// Loads an MCP endpoint with `wrk`, which leaves more of the machine to the server than a Node client would.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { handshake, post } from "@mcpyard/testing/mcp-requests";
import { median } from "./measure.mjs";

const lua = (text) => `[====[${text}]====]`;

function script(era, calls, headers) {
  const requests = calls.map(({ method = "tools/call", params }) => {
    const request = post(era, method, params, { id: "@ID@", headers });
    const [before, after] = request.body.split('"@ID@"');
    const pairs = Object.entries(request.headers).map(([name, value]) => `["${name}"] = ${lua(value)}`);
    return `{ { ${pairs.join(", ")} }, ${lua(before)}, ${lua(after)} }`;
  });
  return `
    local requests = { ${requests.join(",\n")} }
    local threads, sent = {}, 0
    wrong = 0
    function setup(thread) table.insert(threads, thread) end
    function init(args) expected = args[1] end
    function request()
      sent = sent + 1
      local next = requests[sent % #requests + 1]
      return wrk.format("POST", nil, next[1], next[2] .. sent .. next[3])
    end
    function response(status, _, body)
      if status ~= 200 or not body:find(expected, 1, true) or body:find('"isError":true', 1, true) then
        wrong = wrong + 1
      end
    end
    function done(summary)
      local failed = summary.errors.connect + summary.errors.read + summary.errors.write
      print("RESULT", summary.requests, summary.duration, threads[1]:get("wrong") + failed)
    end`;
}

/** Shakes hands as an older client does, and returns the session's header if the server keeps one. */
export async function openSession(url, headers) {
  const response = await fetch(url, post("legacy", "initialize", handshake(), { headers }));
  await response.text();
  const id = response.headers.get("mcp-session-id");
  const session = { ...headers, ...(id && { "mcp-session-id": id }) };
  const body = JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" });
  await (await fetch(url, { ...post("legacy", "", {}, { headers: session }), body })).text();
  return session;
}

/**
 * Sends `calls` (`{ method?, params }`, by default `tools/call`) in turn for `seconds`, and returns
 * `{ requests, perSecond }`. Throws unless every answer is a 200 that holds the text `expect`.
 */
export async function load(url, { era, calls, expect, headers, seconds = 2, connections = 32 }) {
  const folder = mkdtempSync(join(tmpdir(), "mcpyard-load-"));
  try {
    const file = join(folder, "load.lua");
    writeFileSync(file, script(era, calls, era === "legacy" ? await openSession(url, headers) : headers));
    const args = [
      "-t1",
      `-c${connections}`,
      `-d${seconds}s`,
      "--timeout",
      "30s",
      "-s",
      file,
      url,
      "--",
      expect,
    ];
    const { stdout } = await promisify(execFile)("wrk", args);
    const [requests, microseconds, wrong] = /RESULT\t(.+)/.exec(stdout)[1].split("\t").map(Number);
    if (wrong > 0 || requests === 0) throw new Error(`${url}: ${wrong} of ${requests} answers were wrong`);
    return { requests, perSecond: (requests / microseconds) * 1e6 };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The median requests a second of each of `{ name: url }`. They take turns, after one round to warm up. */
export async function loadSideBySide(urls, options, rounds = 3) {
  const samples = Object.fromEntries(Object.keys(urls).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, url] of Object.entries(urls)) {
      const { perSecond } = await load(url, options);
      if (round > 0) samples[name].push(perSecond);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, rates]) => [name, median(rates)]));
}

/** A process's resident memory in MB, on Linux. */
export function residentMb(pid) {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}
