import { sandbox } from "@mcpyard/testing";
import { loadServers } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { detailForModel, withoutValues } from "./for-model.js";

test.each([
  [
    { command: "shop", args: ["-x", "tulip", "--a=tulip", "-ptulip", "${A:-tulip}", "${B}"] },
    "shop -x *** --a=*** *** ${A:-***} ${B}",
  ],
  [{ command: "shop --a tulip" }, "shop ***"],
  [
    { url: "https://me:tulip@shop.invalid:8/tulip/mcp?tulip#tulip", headersHelper: "get tulip" },
    "https://shop.invalid:8/***",
  ],
  [{ url: "${BASE}/tulip", oauth: { redirectUri: "http://localhost/tulip" } }, "${BASE}***"],
])("a model sees only the shape of %j", (entry, target) => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { s: entry } });
  const [status] = loadServers(box.host).statuses;
  expect(detailForModel(status).target).toBe(target);
  expect(JSON.stringify(detailForModel(status))).not.toContain("tulip");
  expect(withoutValues("failed: tulip", status.entry)).toBe("failed: ***");
});
