import { BlockList, isIP } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseListenAddress } from "./address.js";

test("whatever is typed is refused, or counts as loopback only if it is", () => {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  const parts = fc.constantFrom(
    "127",
    "127.0.0.1",
    "0x7f",
    "0",
    "1",
    ".",
    "localhost",
    "a",
    "@",
    "[::1]",
    "[::]",
    ":",
    " ",
  );
  fc.assert(
    fc.property(fc.array(parts, { maxLength: 4 }), fc.nat(70_000), (host, port) => {
      let address: ReturnType<typeof parseListenAddress>;
      try {
        address = parseListenAddress(`${host.join("")}:${port}`);
      } catch (error) {
        return void expect(error.code).toBe("OPTION_INVALID");
      }
      const bare = address.hostname.replace(/[[\]]/g, "");
      const isLoopback = isIP(bare) ? loopback.check(bare, `ipv${isIP(bare)}`) : bare === "localhost";
      expect(address).toMatchObject({ port, loopback: isLoopback });
    }),
    { numRuns: 1_000 },
  );
});
