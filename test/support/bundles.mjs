import { buffer } from "node:stream/consumers";
import yazl from "yazl";

/** A valid manifest for a Node server in `server.js`. `launch` adds to its `mcp_config`. */
export function manifestOf({ launch, server, ...rest } = {}) {
  return {
    manifest_version: "0.3",
    name: "demo",
    version: "1.0.0",
    description: "A demo",
    author: { name: "mcpyard" },
    server: {
      type: "node",
      entry_point: "server.js",
      mcp_config: { command: "node", args: ["${__dirname}/server.js"], ...launch },
      ...server,
    },
    ...rest,
  };
}

/** A zip of `[path, content, options?]` rows. `options.mode` of 0o120777 makes a link. */
export function zipOf(rows) {
  const zip = new yazl.ZipFile();
  for (const [path, content, options] of rows) zip.addBuffer(Buffer.from(content), path, options);
  zip.end();
  return buffer(zip.outputStream);
}

/** A bundle with a manifest, an empty `server.js` and any more rows. */
export function bundleOf(manifest = manifestOf(), rows = []) {
  return zipOf([["manifest.json", JSON.stringify(manifest)], ["server.js", ""], ...rows]);
}

/** Changes the unpacked size that the zip states for its last file. */
export function withStatedSize(zip, size) {
  zip.writeUInt32LE(size, zip.lastIndexOf("PK\x01\x02") + 24);
  return zip;
}
