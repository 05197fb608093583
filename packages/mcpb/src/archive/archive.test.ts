import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "@mcpyard/testing";
import { bundleOf, manifestOf, withStatedSize, zipOf } from "@mcpyard/testing/bundles";
import fc from "fast-check";
import { expect, test } from "vitest";
import { planBundle } from "../index.js";

const LINK = { mode: 0o120777 };
const withRows = (...rows) => bundleOf(manifestOf(), rows);

async function install(box, bytes, options) {
  const plan = await planBundle(box.write("b.mcpb", bytes), box.host);
  await plan.install(options);
  return plan;
}

async function expectRefusal(bytes, code) {
  const box = sandbox();
  await expect(install(box, bytes)).rejects.toMatchObject({ code });
  const left = readdirSync(box.root, { recursive: true, withFileTypes: true }).filter(
    (item) => !item.isDirectory(),
  );
  expect(left.map(({ name }) => name)).toEqual(["b.mcpb"]);
}

/** The zip writer refuses bad names, so they replace a placeholder of the same length. */
async function withName(name) {
  const placeholder = "Q".repeat(name.length);
  return Buffer.from(
    (await withRows([placeholder, "x"])).toString("latin1").replaceAll(placeholder, name),
    "latin1",
  );
}

function signatureBlock(signature) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(signature.length);
  return Buffer.concat([Buffer.from("MCPB_SIG_V1"), length, signature, Buffer.from("MCPB_SIG_END")]);
}

test.each(["../escaped", "a/../../escaped", "/tmp/escaped", "..\\escaped", "C:/escaped"])(
  "the path %s is refused, with nothing left behind",
  async (name) => expectRefusal(await withName(name), "BUNDLE_INVALID"),
);

test.each([
  ["an absolute link", [["l", "/etc", LINK]]],
  ["a link that climbs out", [["a/l", "../..", LINK]]],
  [
    "a link that climbs out through another",
    [
      ["here", ".", LINK],
      ["out", "here/../x", LINK],
    ],
  ],
  [
    "a file below a link",
    [
      ["l", ".", LINK],
      ["l/file", "x"],
    ],
  ],
  ["a second manifest", [["./manifest.json", "{}"]]],
])("%s is refused, with nothing left behind", async (_, rows) =>
  expectRefusal(await withRows(...rows), "BUNDLE_UNSAFE"),
);

test("a link that stays inside works", async () => {
  const { folder } = await install(sandbox(), await withRows(["lib/a", "text"], ["bin/a", "../lib/a", LINK]));
  expect(readFileSync(join(folder, "bin/a"), "utf8")).toBe("text");
});

test("an archive past 2 GiB is refused from its directory alone", async () =>
  expectRefusal(withStatedSize(await withRows(["big", "x"]), 2 ** 31), "LIMIT_EXCEEDED"));

test.each([100, 5_000_000])("a file that inflates past its stated %d bytes is refused", async (size) =>
  expectRefusal(withStatedSize(await withRows(["bomb", Buffer.alloc(6_000_000)]), size), "BUNDLE_INVALID"),
);

test.each([100, 5_000_000])("a flipped bit in a file of %d bytes is noticed", async (size) => {
  const zip = await withRows(["data", Buffer.alloc(size, "marker"), { compress: false }]);
  zip[zip.indexOf("marker")] ^= 1;
  await expectRefusal(zip, "BUNDLE_INVALID");
});

test("what is not a bundle is named for what it is", async () => {
  const box = sandbox();
  const failure = (path) => planBundle(path, box.host).catch((error) => `${error.code} ${error.message}`);
  expect(await failure("missing.mcpb")).toMatch(/^FILE_UNREADABLE .* does not exist/);
  expect(await failure(".")).toMatch(/^BUNDLE_INVALID .*not a regular file/);
  expect(await failure(box.write("a", "<html>"))).toMatch(/^BUNDLE_INVALID .*not a zip/);
  expect(await failure(box.write("b", await zipOf([["x/manifest.json", "{}"]])))).toMatch(
    /at x\/manifest.json/,
  );
});

test("a signature block is recognised, whether or not the zip declares it as its comment", async () => {
  const block = signatureBlock(Buffer.from("PKCS7 with MCPB_SIG_V1 inside"));
  const [plain, declaring] = [await withRows(), await withRows()];
  declaring.writeUInt16LE(block.length, declaring.length - 2);
  expect((await install(sandbox(), plain)).signature).toBe("none");
  for (const zip of [plain, declaring])
    expect((await install(sandbox(), Buffer.concat([zip, block]))).signature).toBe("unverified");
});

test("execute bits are kept, and setuid and write-for-all are not", async () => {
  const { folder } = await install(sandbox(), await withRows(["tool", "", { mode: 0o104777 }]));
  expect(statSync(join(folder, "tool")).mode & 0o7122).toBe(0o100);
  expect(statSync(join(folder, "server.js")).mode & 0o111).toBe(0);
});

test("a large file arrives whole, with progress on the way", async () => {
  const data = randomBytes(4_500_000);
  const seen = [];
  const plan = await install(sandbox(), await withRows(["big", data, { compress: false }]), {
    onProgress: (progress) => seen.push(progress),
  });
  expect(readFileSync(join(plan.folder, "big")).equals(data)).toBe(true);
  expect(seen.length).toBeGreaterThan(plan.files);
  expect(seen.at(-1)).toEqual({ files: 3, bytes: plan.bytes });
});

const manyFiles = () => Array.from({ length: 400 }, (_, index) => [`lib/${index}`, randomBytes(index * 7)]);

test("each of many small files is whole when the install ends", async () => {
  const rows = manyFiles();
  const { folder } = await install(sandbox(), await withRows(...rows));
  expect(rows.filter(([path, bytes]) => !readFileSync(join(folder, path)).equals(bytes))).toEqual([]);
});

test.each([0, 200, 400])("a file that cannot be written, at place %d, fails the install", async (place) =>
  expectRefusal(
    await withRows(...manyFiles().toSpliced(place, 0, ["n".repeat(300), "x"])),
    "FILE_UNWRITABLE",
  ),
);

test("a damaged archive gives a plan or a coded error", async () => {
  const box = sandbox();
  const zip = await bundleOf(manifestOf({ launch: { command: "other" } }), [["l", "server.js", LINK]]);
  await fc.assert(
    fc.asyncProperty(fc.nat(zip.length - 1), fc.nat(255), async (offset, byte) => {
      const file = box.write("b.mcpb", Buffer.from(zip).fill(byte, offset, offset + 1));
      const result = await planBundle(file, box.host).catch((error) => error);
      expect(result.name).toMatch(/^(demo|YardError)$/);
    }),
  );
});
