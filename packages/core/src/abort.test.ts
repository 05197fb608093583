import { getEventListeners } from "node:events";
import { expect, test } from "vitest";
import { untilAborted } from "./index.js";

const never = new Promise(() => {});

test("an abort ends the wait, with the signal's reason or the caller's", async () => {
  const controller = new AbortController();
  const waiting = untilAborted(never, controller.signal);
  controller.abort("stop");
  await expect(waiting).rejects.toBe("stop");
  await expect(untilAborted(never, controller.signal, () => "mine")).rejects.toBe("mine");
});

test("finished work leaves no listener on a long-lived signal", async () => {
  const { signal } = new AbortController();
  expect(await untilAborted(Promise.resolve(1), signal)).toBe(1);
  await expect.poll(() => getEventListeners(signal, "abort")).toEqual([]);
});
