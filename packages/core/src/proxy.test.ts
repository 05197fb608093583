import { expect, test } from "vitest";
import { proxyFor } from "./proxy.js";

const ALL_PROXY = "all:1";

test.each([
  ["http://a.test", {}, undefined],
  ["http://a.test", { HTTPS_PROXY: "s:1" }, undefined],
  ["http://a.test", { ALL_PROXY }, "http://all:1/"],
  ["http://a.test", { ALL_PROXY, http_proxy: " lower:1 ", HTTP_PROXY: "upper:1" }, "http://lower:1/"],
  ["https://a.test", { ALL_PROXY, HTTP_PROXY: "plain:1", HTTPS_PROXY: "" }, "http://all:1/"],
  ["https://a.test", { HTTP_PROXY: "plain:1" }, "http://plain:1/"],
  ["https://a.test", { HTTPS_PROXY: "https://s:1", ALL_PROXY: "socks4://unused:1" }, "https://s:1/"],
  ["https://a.test", { all_proxy: "socks5h://me:pw@s:1" }, "socks5://me:pw@s:1"],
  ["https://a.test", { all_proxy: "socks://s:1" }, "socks5://s:1"],
  ["http://app.localhost", { ALL_PROXY }, undefined],
  ["http://[::1]:8", { ALL_PROXY }, undefined],
])("%s with %j goes by %s", (url, env, expected) => {
  expect(proxyFor(new URL(url), env)?.href).toBe(expected);
});

test.each([
  ["https://a.corp.test", ["*", "x, *", "corp.test", ".corp.test", "*.CORP.test", "x a.corp.test:443"], true],
  [
    "https://a.corp.test",
    ["", ",", "orp.test", "a.corp.test:80", "a.corp.test:4430", "b.a.corp.test"],
    false,
  ],
  ["http://[fd00::80]", ["fd00::80", "[fd00::80]", "[fd00::80]:80"], true],
])("%s under each no_proxy of %j is direct: %s", (url, lists, isDirect) => {
  for (const NO_PROXY of lists)
    expect(!proxyFor(new URL(url), { ALL_PROXY, NO_PROXY }), NO_PROXY).toBe(isDirect);
});

test("a proxy of an unknown kind is named, and never passed over", () => {
  expect(() => proxyFor(new URL("http://a.test"), { all_proxy: "socks4://s:1" })).toThrow(
    /^ALL_PROXY is not/,
  );
});
