// The least that a bridge on stdio can be: it parses each line and writes it on. It shows the limit for ours.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [command, ...args] = process.argv.slice(2);
const server = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });

function relay(input, output) {
  createInterface({ input }).on("line", (line) => output.write(`${JSON.stringify(JSON.parse(line))}\n`));
}

relay(process.stdin, server.stdin);
relay(server.stdout, process.stdout);
