import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { cleanEnv } from "./sandbox.mjs";

const PLACES = ["/usr/bin/chromium", "/usr/bin/chromium-browser", "/usr/bin/google-chrome"];

/**
 * The system's Chromium, headless, as a Playwright `Browser`. It has a throwaway home and resolves loopback
 * names only, plus any in `loopbackNames`. Close it when done.
 */
export async function launchChromium({ loopbackNames = [] } = {}) {
  const executablePath = process.env.MCPYARD_TEST_CHROMIUM ?? PLACES.find((place) => existsSync(place));
  if (!executablePath) throw new Error("Install chromium, or name it in MCPYARD_TEST_CHROMIUM");
  const home = mkdtempSync(join(tmpdir(), "mcpyard-chromium-"));
  const rules = [
    ...loopbackNames.map((name) => `MAP ${name} 127.0.0.1`),
    "MAP * ~NOTFOUND",
    ...["localhost", "127.0.0.1", "::1"].map((name) => `EXCLUDE ${name}`),
  ];
  const browser = await chromium.launch({
    executablePath,
    env: cleanEnv(home),
    args: ["--no-proxy-server", `--host-resolver-rules=${rules.join(", ")}`],
  });
  return browser.on("disconnected", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
}
