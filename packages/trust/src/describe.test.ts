import { parseEntry } from "@mcpyard/config";
import { expect, test } from "vitest";
import { describeEntry } from "./index.js";

const lines = (raw) => describeEntry(parseEntry(raw), "/project");

test("a review names every variable that a helper expands", () => {
  const headersHelper = 'sign "$gh_token" ${DATABASE_URL} ${env:REGION} --with API_KEY';
  expect(lines({ url: "https://h.invalid", headersHelper })).toContain(
    "Reads     gh_token, DATABASE_URL, REGION, API_KEY",
  );
});

test("extra slashes do not hide that a variable decides the host", () => {
  expect(lines({ url: "https:///${HOST}/mcp" }).join()).toContain("variables decide the host");
});
