// Preloaded into the CLI: sends it SIGKILL at its Nth change to the disk. A write is left half done.
const fs = require("node:fs");

let stepsLeft = Number(process.env.KILL_AT_STEP);
for (const name of ["mkdirSync", "writeFileSync", "chmodSync", "renameSync", "rmSync", "rmdirSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (--stepsLeft !== 0) return real(...args);
    if (name === "writeFileSync") real(args[0], args[1].slice(0, args[1].length / 2), args[2]);
    process.kill(process.pid, "SIGKILL");
  };
}
