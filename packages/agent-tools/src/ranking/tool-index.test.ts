import { expect, test } from "vitest";
import { ToolIndex } from "./tool-index.js";

const tool = (name, description, properties?) => ({
  name: `s__${name}`,
  server: "s",
  tool: name,
  description,
  inputSchema: { type: "object", properties },
});

const index = new ToolIndex([
  tool("listInvoices", "Lists the invoices of a customer."),
  tool("delete_invoice", "Deletes a draft invoice."),
  tool("parseHTMLPage", "Extracts headings."),
  tool("list_pull_requests", "Open ones first."),
  tool("list_requests", "Of the help desk."),
  tool("checkout", "Of a branch."),
  tool("datacleanup", "Nightly."),
  tool("export", "Writes a report.", { format: { enum: ["parquet", 7] }, odd: null }),
  tool("a", "查询城市的天气预报"),
  tool("b", "Créer une réservation"),
  tool("c", "Отправить сообщение"),
  tool("d", "ファイルを削除します"),
  tool("constructor", undefined),
  tool("set_custom_theme", "Of a page."),
  tool("summarize", "Of a thread."),
  tool("send", "Of a letter."),
  tool("geocode", "Takes coordinates."),
  tool("wikipedia", "Takes a title."),
  tool("download", "Takes a URL."),
  tool("videos", "Of YouTube."),
  tool("sheet_rows", "Of an xlsx."),
]);

test.each([
  ["get rid of that bill", "delete_invoice"],
  ["which invoices does the customer have", "listInvoices"],
  ["deleteInvoice", "delete_invoice"],
  ["deletion of invoices", "delete_invoice"],
  ["html", "parseHTMLPage"],
  ["list PRs", "list_pull_requests"],
  ["check out", "checkout"],
  ["cleanup", "datacleanup"],
  ["parquet", "export"],
  ["custmer", "listInvoices"],
  ["darft", "delete_invoice"],
  ["北京天气", "a"],
  ["RESERVATIONS", "b"],
  ["сообщения", "c"],
  ["削除", "d"],
  ["a", "a"],
  ["constructor", "constructor"],
  ["summarising", "summarize"],
  ["sent", "send"],
  ["latitude", "geocode"],
  ["encyclopedia", "wikipedia"],
  ["https://example.com/invoices/delete", "download"],
  ["~/invoices/draft.xlsx", "sheet_rows"],
  ["what is a zebra", undefined],
])("%s finds %s", (query, best) => {
  expect(index.search(query)[0]?.tool).toBe(best);
});

test("repeating a word does not lift a tool over one that is about the whole query", () => {
  const tools = [tool("spam", "file ".repeat(1e6)), tool("read_file", "Reads a file."), tool("other", "")];
  const found = new ToolIndex(tools).search(`read ${"file ".repeat(1e6)}`);
  expect(found.map(({ tool }) => tool)).toEqual(["read_file", "spam"]);
});

test.each([
  ["customers", ["listInvoices"]],
  ["https://www.youtube.com/checkout", ["videos", "download"]],
])("%s finds only %s", (query, all) => {
  expect(new Set(index.search(query).map(({ tool }) => tool))).toEqual(new Set(all));
});

test("a word that few tools use counts for less if many use a synonym", () => {
  const getters = ["users", "teams", "files", "pages"].map((what) => tool(`get_${what}`, ""));
  const found = new ToolIndex([tool("show", ""), tool("refund", ""), ...getters]).search("show refund");
  expect(found[0].tool).toBe("refund");
});
