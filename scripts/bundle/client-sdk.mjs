// We use a third of the client SDK, at one exact version, and none of its classes reaches a host. Loaded
// whole, with its validator and all of its schemas, it would take longer than all the rest of a first call.
import assert from "node:assert";
import { fileURLToPath } from "node:url";

export const CLIENT_SDK = "@modelcontextprotocol/client";

const standIn = (file) => fileURLToPath(new URL(file, import.meta.url));

const SHARED_SETTINGS = "export const globalConfig = globalThis.__zod_globalConfig;";
/** As the CLI's `tuneZod` has them. The shared ones are the host's. */
const OWN_SETTINGS =
  "export const globalConfig = { jitless: true, memoizer: { attach() {}, guard() {}, alloc: (_, __, empty) => empty } };";

/** Putting off its schemas leans on zod's insides, so the SDK is joined with the zod that this was tested on. */
function withJoinedZod(code, id) {
  return code.replace(/(?<=from )"(zod\/v4[/\w]*)"/g, (_, name) => {
    const isDeferred = name === "zod/v4" && id.includes("@modelcontextprotocol");
    return JSON.stringify(
      isDeferred ? standIn("deferred-zod.mjs") : fileURLToPath(import.meta.resolve(name)),
    );
  });
}

export const partOfClientSdk = {
  name: "part-of-client-sdk",
  resolveId: (id) => (id === `${CLIENT_SDK}/_shims` ? standIn("without-validator.mjs") : null),
  // `resolveId` is never asked about an installed package, such as zod.
  transform: {
    filter: { id: /node_modules.(@modelcontextprotocol|zod.v4.core.core\.js)|scripts.bundle/ },
    handler(code, id) {
      if (!/zod.v4.core/.test(id)) return withJoinedZod(code, id);
      assert(code.includes(SHARED_SETTINGS), "zod keeps its settings in another way now");
      return code.replace(SHARED_SETTINGS, OWN_SETTINGS);
    },
  },
};
