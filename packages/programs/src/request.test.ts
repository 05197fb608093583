import { expect, test } from "vitest";
import { parsePackageRequest } from "./index.js";

test.each([
  ["npx -y @a/b . --flag", "@a/b@1.2.3", [".", "--flag"]],
  ["/usr/bin/npx --registry https://r.example -- b@^1 x", "b@1.2.3", ["x"]],
  ["npx.cmd --package=b@latest run x", "--package=b@1.2.3", ["x"]],
  ["uvx --python 3.12 --with extra b[cli] x", "b[cli]@1.2.3", ["x"]],
  ["uvx --from b>=1 run", "b==1.2.3", []],
  ["cmd /c npx -y b x", "b@1.2.3", ["x"]],
  ["npx ./local", undefined],
  ["npx user/repo", undefined],
  ["npx b@github:user/repo", undefined],
  ["npx -p a -p b run", undefined],
  ["uvx --from git+https://example.com/b run", undefined],
  ["node b", undefined],
])("%s is fixed as %s", (line, fixed, args) => {
  const [command, ...words] = line.split(" ");
  const request = parsePackageRequest(command, words);
  expect([request?.argumentFor("1.2.3"), request?.args]).toEqual([fixed, args]);
  if (request) expect(parsePackageRequest(command, words.with(request.index, fixed)).version).toBe("1.2.3");
});
