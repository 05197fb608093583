// The two scripts that run inside the sandbox, whose network has nothing but its own loopback.

export const SCRATCH = "/run/sandbox";
export const PRELOAD_FILE = `${SCRATCH}/connect.cjs`;
export const PROXY_PORT = 61_080;
/** Takes the connections of Node programs, to whichever port. */
export const RELAY_PORT = 61_081;
export const RELAY_DOMAIN = "sandbox-relay.internal";

/**
 * Node 20 obeys no proxy variable, so each of its connections is sent to one port, under a name that says
 * where it was going. TLS still checks the name that the program gave.
 */
const PRELOAD = `
const net = require("node:net"), fs = require("node:fs"), connect = net.Socket.prototype.connect;
const listensInside = (port) => ["tcp", "tcp6"].some((table) => {
  try {
    const row = new RegExp(":" + port.toString(16).padStart(4, "0") + " 0+:0000 0A", "i");
    return row.test(fs.readFileSync("/proc/net/" + table, "latin1"));
  } catch { return false; }
});
net.Socket.prototype.connect = function (...given) {
  const [options, done] = Array.isArray(given[0]) ? given[0] : net._normalizeArgs(given);
  const host = options.host || "localhost", port = Number(options.port);
  if (options.path || !(port > 0) || typeof host !== "string") return connect.apply(this, given);
  const isOwn = /^(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|::1?)$/i.test(host) && port > 1023 && listensInside(port);
  if (isOwn) return connect.apply(this, given);
  const name = port + "." + host.replace(/\\.$/, "").replaceAll(":", "_c_") + ".${RELAY_DOMAIN}";
  const lookup = (_host, { all }, found) => require("node:dns").lookup(name, { family: 4, all }, (error, ...rest) => {
    if (!error) return found(null, ...rest);
    found(Object.assign(new Error("the sandbox does not allow " + host + ":" + port), { code: "ENOTFOUND" }));
  });
  const address = /^127\\.(12[89]|1[3-9]\\d|2\\d\\d)\\./.test(host) ? undefined : net.isIP(host) ? name : host;
  if (!address) return connect.apply(this, given);
  return connect.call(this, { ...options, host: address, port: ${RELAY_PORT}, family: 4, lookup }, done ?? undefined);
};
`;

/**
 * Runs once before the program. It opens the ports that it is given and a name server's, hands the sockets
 * to the process outside, and ends. So nothing of ours keeps running inside, and no socket file is made.
 */
export const OPENER = `
const ports = process.argv.slice(1).map(Number);
require("node:fs").writeFileSync("${PRELOAD_FILE}", ${JSON.stringify(PRELOAD)});
let left = ports.length + 1;
// Closing the channel waits until every socket has been taken. None of them then keeps this process alive.
const handOver = (label, socket) => process.send(label, socket.unref(), () => --left === 0 && process.disconnect());
process.on("disconnect", () => {});
const names = require("node:dgram").createSocket("udp4");
names.bind(53, "127.0.0.1", () => handOver("names", names));
for (const port of ports) {
  const server = require("node:net").createServer().listen(port, "0.0.0.0", () => handOver(port, server));
}
`;
