import { sandbox } from "@mcpyard/testing";
import { openHarness } from "@mcpyard/testing/harness";
import { script } from "@mcpyard/testing/scripted";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_PAGE_BYTES, Transcript } from "./transcript.js";

const wait = { wait: true };

async function readToTheEnd(read, first) {
  let all = "";
  for (let page = await read(first); ; page = await read({ cursor: page.nextCursor })) {
    expect(Buffer.byteLength(page.text)).toBeLessThanOrEqual(MAX_PAGE_BYTES);
    all += page.text;
    if (!page.nextCursor) return all;
  }
}

test("paging reaches the last byte of multi-byte text and of one huge line, by tool and by resource", async () => {
  const { box, client, spawn, use } = await openHarness();
  const steps = [
    { repeat: ["żółć 日本語 😀\n", 9_000] },
    { write: "x" },
    { repeat: ["é😀語".repeat(100), 400] },
  ];
  const { session } = await spawn(
    script(...steps, { write: "\n" }, { answer: "ok" }, { write: "end 😀" }),
    wait,
  );
  const whole = box.read(`${(await use("session_status", { session })).folder}/transcript.jsonl`);
  expect(whole).toMatch(/x(é😀語){40000}\n.*\nend 😀$/u);
  const read = (position) => use("session_read", { session, ...position });
  expect(await readToTheEnd(read, { cursor: "0" })).toBe(whole);
  expect(await readToTheEnd(read, { tail: 3 })).toBe(whole.split("\n").slice(-3).join("\n"));
  expect(await readToTheEnd(read, {})).toBe(whole.split("\n").slice(-200).join("\n"));

  let viaResource = "";
  for (let uri = `mcpyard://sessions/${session}/transcript`; uri; ) {
    const [{ text, _meta }] = (await client.readResource({ uri })).contents;
    viaResource += text;
    uri = _meta?.nextUri;
  }
  expect(viaResource).toBe(whole);
  await expect(client.readResource({ uri: "mcpyard://sessions/../x/transcript" })).rejects.toThrow(
    /not found/i,
  );
  for (const cursor of ["-1", "1e3", "99999999"])
    expect((await read({ cursor })).refusal).toContain("not a cursor");
});

test("following a running agent never splits a character, and waits for more", async () => {
  const { box, spawn, use } = await openHarness();
  const steps = [{ write: [0x61, 0xf0, 0x9f] }, { waitFor: box.path("go") }, { write: [0x98, 0x80] }, "hang"];
  const { session } = await spawn(JSON.stringify(steps));
  const read = (cursor, more) => use("session_read", { session, cursor, ...wait, ...more });
  expect(await read("0")).toMatchObject({ text: "a", nextCursor: "1", status: "running" });
  expect(await read("1", { timeout_seconds: 0.05 })).toMatchObject({
    text: "",
    nextCursor: "1",
    timedOut: true,
  });
  const next = read("1");
  box.write("go", "");
  expect(await next).toMatchObject({ text: "😀", nextCursor: "5" });
});

test("an event over the limit is kept in the transcript, and does not hide the answer after it", async () => {
  const { spawn, use } = await openHarness();
  const huge = [{ write: '{"big":"' }, { repeat: ["x".repeat(1024), 17 * 1024] }, { write: '"}\n' }];
  const { session, answer } = await spawn(script(...huge, { answer: "still here" }), wait);
  expect(answer).toBe("still here");
  expect((await use("session_status", { session })).transcriptBytes).toBeGreaterThan(17 * 2 ** 20);
  expect((await use("session_send", { session, prompt: script(...huge), ...wait })).error).toContain(
    "16 MiB",
  );
});

test("any tail of any lines is read whole", async () => {
  const box = sandbox();
  const line = fc.tuple(
    fc.constantFrom("a", "é", "語", "😀", "aé語😀"),
    fc.constantFrom(0, 1, 7, 20_001, 65_536),
  );
  let count = 0;
  const property = fc.asyncProperty(
    fc.array(line, { maxLength: 6 }),
    fc.integer({ min: 1, max: 7 }),
    async (parts, tail) => {
      const lines = parts.map(([text, times]) => `${text.repeat(times)}\n`);
      const transcript = new Transcript(box.path(`${count++}`));
      transcript.begin();
      for (const text of lines) transcript.append(Buffer.from(text));
      transcript.end();
      const read = (position) => transcript.read({ tail, ...position });
      expect((await readToTheEnd(read, {})) === lines.slice(-tail).join("")).toBe(true);
    },
  );
  await fc.assert(property, { numRuns: 40 });
});
