import { appendFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  AuditLog,
  describeRecord,
  jsonBytes,
  LogReader,
  logFolder,
  maskArguments,
  readLog,
} from "./index.js";

const started = (ms, more) => ({
  time: new Date().toISOString(),
  event: "start",
  server: "a",
  project: "/p",
  ms,
  ...more,
});
const filesOf = (host) => readdirSync(logFolder(host)).map((name) => join(logFolder(host), name));
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

test("the log keeps its newest records, whole and in order, within its bound and to its owner", async () => {
  const { host } = sandbox();
  const log = new AuditLog({ ...host, maxBytes: 400_000 });
  for (const ms of range(0, 20_000)) await log.write(started(ms));
  const kept = readLog(host).map(({ ms }) => ms);
  expect(kept).toEqual(range(20_000 - kept.length, 20_000));
  const stats = filesOf(host).map((file) => statSync(file));
  const total = stats.reduce((sum, { size }) => sum + size, 0);
  expect(total).toBeLessThanOrEqual(400_000);
  expect(total).toBeGreaterThan(300_000);
  if (process.platform !== "win32")
    expect(new Set(stats.map(({ mode }) => mode & 0o777))).toEqual(new Set([0o600]));
});

test("the end of the log is the end of all that fits, across files and chunks", async () => {
  const { host } = sandbox();
  const log = new AuditLog({ ...host, maxBytes: 16 * 600_000 });
  const time = (ms) => new Date(Date.now() - 100_000 + ms).toISOString();
  await Promise.all(
    range(0, 15_000).map((ms) => log.write(started(ms, { server: ms % 997 ? "é" : "rare", time: time(ms) }))),
  );
  expect(filesOf(host).length).toBeGreaterThan(1);
  const all = readLog(host);
  for (const [server, last] of [
    [undefined, 0],
    [undefined, 1],
    [undefined, 14_999],
    ["rare", 5],
    ["rare", 99],
    ["none", 5],
  ]) {
    const fitting = all.filter((record) => record.server === (server ?? record.server));
    expect(readLog({ ...host, server, last })).toEqual(fitting.slice(Math.max(fitting.length - last, 0)));
  }
  expect(readLog({ ...host, since: new Date(all[14_000].time) })).toEqual(all.slice(14_000));
});

test("a follower misses nothing and repeats nothing, past unfinished lines and new files", async () => {
  const { host } = sandbox();
  const log = new AuditLog({ ...host, maxBytes: 160_000 });
  await log.write(started(0));
  await log.write(started(1));
  const line = JSON.stringify(started(2));
  appendFileSync(filesOf(host)[0], line.slice(0, 30));
  const reader = new LogReader({ ...host, last: 1 });
  const read = () => [...reader.batches()].flat().map(({ ms }) => ms);
  expect(read()).toEqual([1]);
  appendFileSync(filesOf(host)[0], `${line.slice(30)}\n${line.slice(0, 40)}`);
  expect(read()).toEqual([2]);
  for (const ms of range(3, 500)) await log.write(started(ms));
  expect(read()).toEqual(range(3, 500));
  expect(read()).toEqual([]);
});

test("a log that cannot be written warns once, and fails nothing", async () => {
  const box = sandbox();
  const warnings = [];
  const log = new AuditLog({
    folder: box.write("file", ""),
    logger: { warn: (text) => warnings.push(text) },
  });
  await log.write(started(1));
  await log.write(started(2));
  expect(warnings).toEqual([expect.stringContaining("The log cannot be written")]);
});

test("values are masked, and stay small whatever is sent", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const args = {
    password: "hunter2",
    note: `use ${token}`,
    headers: [{ name: "X-Api-Key", value: "abc" }],
    n: 1,
  };
  expect(maskArguments(args)).toEqual({
    password: "***",
    note: "use ***",
    headers: [{ name: "X-Api-Key", value: "***" }],
    n: 1,
  });
  const huge = [
    { text: "x ".repeat(1e6) },
    range(0, 1e5),
    Object.fromEntries(range(0, 1e5).map((n) => [`token${n}`, n])),
  ];
  for (const value of huge) expect(JSON.stringify(maskArguments({ value })).length).toBeLessThan(12_000);
});

test("sizes are those of the JSON, where nothing needs an escape", () => {
  const plain = (text) => text.replace(/\W/g, "");
  const clean = (value) =>
    JSON.parse(JSON.stringify(value, (_, item) => (typeof item === "string" ? `${plain(item)}é` : item)));
  fc.assert(
    fc.property(
      fc.object({ key: fc.string().map(plain) }).map(clean),
      (value) => jsonBytes(value) === Buffer.byteLength(JSON.stringify(value)),
    ),
    { seed: 17 },
  );
});

test("no text of a server's or a caller's can steer a terminal or forge a line", () => {
  const evil = "a\u001b[2J\n12:00:00 forged\u202e";
  const records = [
    { event: "call", tool: evil, caller: evil, outcome: "denied", argumentNames: [evil], reason: evil },
    { event: "crash", reason: evil, stderr: evil },
    { event: "change", added: [evil], changed: [], removed: [] },
    { event: evil },
  ];
  for (const { what, summary, details } of records.map(describeRecord))
    expect([what, summary, ...details].join("")).toMatch(/^[ -~]+$/);
});
