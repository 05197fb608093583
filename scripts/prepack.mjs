// npm runs this in a library's folder before it packs it. Its stdout belongs to `npm pack --json`.
import { execSync } from "node:child_process";
import { copyFileSync } from "node:fs";

// From here, turbo builds this package and those below it.
execSync("turbo run build --output-logs=errors-only", { stdio: ["ignore", 2, 2] });
copyFileSync(new URL("../LICENSE", import.meta.url), "LICENSE");
