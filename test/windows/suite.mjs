// All in one process, and side by side, since under Wine each start of Node is slow.
import { describe } from "node:test";
import { files } from "./files.mjs";
import { journeys } from "./journeys.mjs";
import { pipes } from "./pipes.mjs";
import { processes } from "./processes.mjs";

describe("on Windows", { concurrency: 3, timeout: 180_000 }, () => {
  journeys();
  processes();
  pipes();
  files();
});
