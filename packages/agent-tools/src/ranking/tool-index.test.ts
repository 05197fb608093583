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
  ["what is a zebra", undefined],
])("%s finds %s", (query, best) => {
  expect(index.search(query)[0]?.tool).toBe(best);
});

test("repeating a word does not lift a tool over one that is about the whole query", () => {
  const tools = [tool("spam", "file ".repeat(1e6)), tool("read_file", "Reads a file."), tool("other", "")];
  const found = new ToolIndex(tools).search(`read ${"file ".repeat(1e6)}`);
  expect(found.map(({ tool }) => tool)).toEqual(["read_file", "spam"]);
});
