import { fileURLToPath } from "node:url";

/** Each puts off work that a dependency does as it loads, and changes no result. */
const STAND_INS = [
  { importer: /@modelcontextprotocol/, id: /^zod\/v4$/, file: "deferred-zod.mjs" },
  { importer: /@modelcontextprotocol.*shimsNode/, id: /ajvProvider/, file: "deferred-validator.mjs" },
  { importer: /node_modules.commander/, id: /^node:child_process$/, file: "deferred-child-process.cjs" },
  { importer: /terminal.table\.ts$/, id: /^fast-string-width$/, file: "deferred-width.cjs" },
];

export const standIns = {
  name: "stand-ins",
  resolveId(id, importer = "") {
    const found = STAND_INS.find((row) => row.importer.test(importer) && row.id.test(id));
    return found && fileURLToPath(new URL(found.file, import.meta.url));
  },
};
