import { expect, onTestFinished, test, vi } from "vitest";
import { resolveHost, yardPaths } from "./host.js";

test("an explicit home beats the process's XDG folders, but not those given with it", () => {
  vi.stubEnv("XDG_STATE_HOME", "/state");
  onTestFinished(() => void vi.unstubAllEnvs());
  const stateDir = (options) => yardPaths(resolveHost(resolveHost(options))).stateDir;
  expect(stateDir({})).toBe("/state/mcpyard");
  expect(stateDir({ home: "/a" })).toBe("/a/.local/state/mcpyard");
  expect(stateDir({ home: "/a", env: { ...process.env } })).toBe("/a/.local/state/mcpyard");
  expect(stateDir({ home: "/a", env: { XDG_STATE_HOME: "/mine" } })).toBe("/mine/mcpyard");
});
