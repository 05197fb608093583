import { openHarness } from "@mcpyard/testing/harness";
import { script, scriptedProfile } from "@mcpyard/testing/scripted";
import { expect, test } from "vitest";

test("a turn denies writing tools exactly when its own mode is read-only", async () => {
  const profiles = [scriptedProfile("worker", { mode: "acceptEdits", harness: { allowModes: ["plan"] } })];
  const { spawn, use } = await openHarness({ config: { profiles } });
  const prompt = script("describe");
  const { session, answer } = await spawn(prompt, { wait: true });
  const answers = [answer];
  for (const mode of ["plan", undefined])
    answers.push((await use("session_send", { session, prompt, mode, wait: true })).answer);
  const deniesWrites = (text) => (JSON.parse(text).env.MCPYARD_POLICY ?? "").includes('"@writes":"deny"');
  expect(answers.map(deniesWrites)).toEqual([false, true, false]);
});
