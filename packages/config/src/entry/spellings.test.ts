import { expect, test } from "vitest";
import { parseEntry, parseEntryText } from "../index.js";

test.each([
  [{ command: "npx -y @scope/server@1", args: ["."] }, "npx", ["-y", "@scope/server@1", "."]],
  [{ command: "/Applications/My App/server" }, "/Applications/My App/server", []],
  [{ command: "node 'my server.js'" }, "node 'my server.js'", []],
])("the command of %j is split only if that is certain", (raw, command, args) => {
  expect(parseEntry(raw).definition).toMatchObject({ command, args });
});

test.each([
  [{ url: "https://h.invalid", oauth: { clientID: "x" } }, ["oauth", "clientID"]],
  [{ command: "x", args: ["--key", "$API_KEY"] }, ["args", "1"]],
])("%j gets a warning", (raw, path) => {
  expect(parseEntry(raw).warnings).toMatchObject([{ path }]);
});

test("one member that was copied out of a README's block is an entry", () => {
  expect(parseEntryText('"docs": {"command": "x"},', "mine")).toEqual({ command: "x" });
});
