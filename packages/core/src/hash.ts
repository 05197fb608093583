/** SHA-256, in hex. */
export function sha256(data: string | Uint8Array): string {
  // Loaded on first use: `node:crypto` costs several milliseconds that most commands never need.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(data).digest("hex");
}
