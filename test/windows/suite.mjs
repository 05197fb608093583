// All in one process, and side by side, since under Wine each start of Node is slow.
import { describe } from "node:test";
import { files } from "./files.mjs";
import { journeys } from "./journeys.mjs";
import { pipes } from "./pipes.mjs";
import { endings, programs } from "./processes.mjs";

const options = { concurrency: 3, timeout: 180_000 };

// First, before Wine uses a process id again: it keeps no dates by which to tell a child from an older orphan.
describe("kills", options, () => {
  endings();
  pipes();
});

describe("use", options, () => {
  journeys();
  programs();
  files();
});
