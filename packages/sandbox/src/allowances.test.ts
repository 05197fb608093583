import fc from "fast-check";
import { expect, test } from "vitest";
import { allowsHost, commonAllowances, spellHost } from "./index.js";

test.each([
  ["API.Example.com.", "api.example.com"],
  ["https://user@api.example.com:8443/v1?q", "api.example.com:8443"],
  ["*.bücher.example", "*.xn--bcher-kva.example"],
  ["127.0.0.1:5432", "localhost:5432"],
  ["::1", "localhost"],
  ["[2001:DB8:0::1]:80", "[2001:db8::1]:80"],
])("%s is %s", (typed, spelled) => expect(spellHost(typed)).toBe(spelled));

test.each(["", "a b", "a,b", "a*.example", "host:0", "host:70000", "$(id)", "a/b"])(
  "%j is no host",
  (typed) => expect(() => spellHost(typed)).toThrow("is not a host"),
);

test.each([
  ["*.example.com", "a.b.example.com:1", true],
  ["*.example.com", "example.com", false],
  ["*.example.com", "badexample.com", false],
  ["example.com:443", "example.com:80", false],
  ["*", "10.0.0.1:80", true],
  ["*", "127.0.0.2:80", false],
  ["*", "2130706433", false],
  ["*", "[::ffff:7f00:1]:80", false],
  ["*", "169.254.1.1", false],
])("%s covers %s: %s", (allowed, asked, covers) =>
  expect(allowsHost({ net: [allowed] }, asked)).toBe(covers),
);

test("layers together allow just what each of them allows", () => {
  const paths = ["/none", "/none/a", "/none/a/b", "/none/ab"];
  const hosts = ["a.example:1", "a.example:2", "b.a.example:1", "other:1"];
  const layer = fc.record({
    read: fc.subarray(paths),
    write: fc.subarray(paths),
    net: fc.subarray(["*", "*:1", "*.example", "*.a.example:1", "a.example", "a.example:2"]),
  });
  const holds = (folders, path) => folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
  const rights = ({ read, write, net }) => [
    ...paths.flatMap((path) => [holds([...read, ...write], path), holds(write, path)]),
    ...hosts.map((host) => allowsHost({ net }, host)),
  ];
  fc.assert(
    fc.property(fc.array(layer, { minLength: 1, maxLength: 3 }), (layers) => {
      const each = layers.map(rights);
      expect(rights(commonAllowances(layers))).toEqual(each[0].map((_, at) => each.every((one) => one[at])));
    }),
    { seed: 17, numRuns: 300 },
  );
});
