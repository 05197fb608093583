import { bundleOf, manifestOf } from "@mcpyard/testing/bundles";

/** The bundle that is installed in format-1.json, at some version. */
export const notesBundle = (version) =>
  bundleOf(
    manifestOf({
      name: "notes",
      version,
      user_config: { key: { type: "string", sensitive: true }, colour: { type: "string" } },
      launch: { env: { KEY: "${user_config.key}", COLOUR: "${user_config.colour}" } },
    }),
    [
      ["lib/version.txt", version],
      [`node_modules/only-in-${version}/index.js`, ""],
    ],
  );
