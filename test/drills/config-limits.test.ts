import { readdirSync, truncateSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { bundleOf, manifestOf, withStatedSize } from "@mcpyard/testing/bundles";
import { expect, test } from "vitest";

const MIB = 1024 * 1024;
const heapOf = (megabytes) => ({ env: { NODE_OPTIONS: `--max-old-space-size=${megabytes}` } });

async function listed(box, megabytes) {
  const { stdout, stderr } = await box.run(["list", "--json"], heapOf(megabytes));
  return { names: JSON.parse(stdout).map(({ name }) => name), stderr };
}

function withUserEntry() {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { mine: { command: "x" } } });
  return box;
}

test("a config file just under 64 MiB is read and edited, and one far over is set aside", async () => {
  const box = withUserEntry();
  const notes = Array(63 * 1024).fill("n".repeat(1024));
  const file = box.write(".mcp.json", { mcpServers: { big: { command: "x" } }, notes });
  expect(await box.run(["add", "-s", "project", "more", "--", "y"], heapOf(512))).toMatchObject({ code: 0 });
  expect((await listed(box, 256)).names).toEqual(["big", "more", "mine"]);
  truncateSync(file, 4096 * MIB);
  expect(await listed(box, 32)).toEqual({
    names: ["mine"],
    stderr: expect.stringContaining("limit of 64 MiB"),
  });
});

test("a config file 64 levels deep is read, and one far deeper is set aside", async () => {
  const box = withUserEntry();
  const nested = (levels) =>
    `{"a":{"command":"x","deep":${"[".repeat(levels - 2)}${"]".repeat(levels - 2)}}}`;
  box.write(".mcp.json", nested(64));
  expect((await listed(box, 32)).names).toEqual(["a", "mine"]);
  box.write(".mcp.json", nested(2_000_000));
  expect(await listed(box, 32)).toEqual({
    names: ["mine"],
    stderr: expect.stringContaining("limit of 64 levels"),
  });
});

// A bundle that is within the limits gets as far as asking for this setting, which spares the disk.
const manifest = manifestOf({ user_config: { wanted: { type: "string", required: true } } });

async function refusalOf(zip, megabytes) {
  const box = sandbox();
  const { code, stderr } = await box.run(["add-mcpb", box.write("b.mcpb", zip)], heapOf(megabytes));
  expect(code).toBe(1);
  expect(readdirSync(box.home).filter((name) => name !== ".cache")).toEqual([]);
  return stderr;
}

test("a bundle just under 2 GiB is accepted, and one far over is refused", async () => {
  const sized = async (bytes) => withStatedSize(await bundleOf(manifest, [["big", "x"]]), bytes);
  expect(await refusalOf(await sized(2047 * MIB), 32)).toContain("--set wanted");
  expect(await refusalOf(await sized(4095 * MIB), 32)).toContain("limit of 2 GiB");
});

/** Directory records that all describe one empty file, counted as the official packer counts them. */
async function withFiles(count) {
  const zip = await bundleOf(manifest, [["0000000", "", { compress: false, forceDosTimestamp: true }]]);
  const end = zip.lastIndexOf("PK\x05\x06");
  const record = zip.subarray(zip.lastIndexOf("PK\x01\x02"), end);
  const records = Buffer.alloc(record.length * (count - 3), record);
  for (let index = 0; index < count - 3; index++)
    records.write(`${1_000_000 + index}`, index * record.length + 46);
  zip.writeUInt16LE(count % 65_536, end + 10);
  return Buffer.concat([zip.subarray(0, end), records, zip.subarray(end)]);
}

test("a bundle of 200,000 files is accepted, and one with far more is refused", async () => {
  expect(await refusalOf(await withFiles(200_000), 64)).toContain("--set wanted");
  expect(await refusalOf(await withFiles(1_000_000), 64)).toContain("limit of 200,000 files");
});
