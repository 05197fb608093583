// Writes the keeper of shared servers as one string, so that it can be started from any host, bundled or not,
// and needs no file that an upgrade could take away.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

const { output } = await build({
  input: fileURLToPath(new URL("src/sharing/keeper/main.ts", import.meta.url)),
  platform: "node",
  resolve: { conditionNames: ["@mcpyard/source", "node", "import"] },
  transform: { target: "node20.19" },
  output: { format: "cjs", charset: "ascii", strict: true, minify: true, codeSplitting: false },
  write: false,
});
const file = new URL("dist/keeper-source.js", import.meta.url);
const text = `export const KEEPER_SOURCE = ${JSON.stringify(output[0].code)};\n`;
mkdirSync(new URL(".", file), { recursive: true });
// Another build may be reading it.
if (!existsSync(file) || readFileSync(file, "utf8") !== text) writeFileSync(file, text);
