import fc from "fast-check";
import { expect, test } from "vitest";
import { eventLines } from "../running/event-lines.js";
import { allAdapters } from "./index.js";

function reportOf(provider, events) {
  const report = { finished: false, denied: new Set() };
  for (const event of events) allAdapters().get(provider).readEvent(event, report);
  return report;
}

const item = (fields) => ({ type: "item.completed", item: fields });
const step = (reason, ...texts) => [
  { type: "step_start", sessionID: "s" },
  ...texts.map((text) => ({ type: "text", part: { text } })),
  { type: "step_finish", part: { reason } },
];

test("Claude Code's error for an unknown session is in its list of errors", () => {
  const event = {
    type: "result",
    subtype: "error_during_execution",
    is_error: true,
    errors: ["No conversation"],
  };
  expect(reportOf("claude-code", [event])).toMatchObject({ finished: true, error: "No conversation" });
});

test("Codex's retries and warnings are not failures, and its last message is the answer", () => {
  const report = reportOf("codex", [
    item({ type: "error", message: "No metadata" }),
    item({ type: "agent_message", text: "Looking" }),
    { type: "error", message: "Reconnecting 1/5" },
    item({ type: "agent_message", text: "Found it" }),
    { type: "turn.completed" },
  ]);
  expect(report).toEqual({ finished: true, answer: "Found it", denied: new Set() });
});

test("opencode's answer is the text of its last step, and a step that calls tools is not the end", () => {
  expect(reportOf("opencode", step("tool-calls", "Looking")).finished).toBe(false);
  const report = reportOf("opencode", [...step("tool-calls", "Looking"), ...step("stop", "One", "Two")]);
  expect(report).toMatchObject({ finished: true, answer: "One\nTwo", conversation: "s" });
});

test("events of any shape yield only text", () => {
  const type = fc.constantFrom("result", "text", "error", "turn.failed", "thread.started", "item.completed");
  const keys = ["result", "errors", "permission_denials", "is_error", "item", "part", "error", "thread_id"];
  const event = fc.record({
    type,
    ...Object.fromEntries(keys.map((key) => [key, fc.jsonValue({ maxDepth: 1 })])),
  });
  fc.assert(
    fc.property(fc.constantFrom(...allAdapters().keys()), event, (provider, one) => {
      const { answer = "", error = "", conversation = "", denied } = reportOf(provider, [one]);
      return [answer, error, conversation, ...denied].every((value) => typeof value === "string");
    }),
  );
});

test("events are the same wherever the stream is cut", () => {
  const events = [{ text: "żółć 😀" }, { text: "last" }];
  const bytes = Buffer.from(`banner\n${JSON.stringify(events[0])}\r\n\n[1]\n${JSON.stringify(events[1])}`);
  for (let cut = 0; cut <= bytes.length; cut++) {
    const seen = [];
    const lines = eventLines((event) => seen.push(event), expect.unreachable);
    lines.push(bytes.subarray(0, cut));
    lines.push(bytes.subarray(cut));
    lines.flush();
    expect(seen).toEqual(events);
  }
});
