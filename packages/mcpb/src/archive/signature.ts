const HEADER = Buffer.from("MCPB_SIG_V1");
const FOOTER = Buffer.from("MCPB_SIG_END");

/** A certificate chain takes a few kilobytes. */
export const MAX_SIGNATURE_BYTES = 1024 * 1024;

/** The length of the signature block that ends `tail`, or 0: a header, a 32-bit length, PKCS #7 data, a footer. */
export function signatureLength(tail: Buffer): number {
  if (!tail.subarray(-FOOTER.length).equals(FOOTER)) return 0;
  for (let start = tail.indexOf(HEADER); start !== -1; start = tail.indexOf(HEADER, start + 1)) {
    const lengthAt = start + HEADER.length;
    if (lengthAt + 4 + tail.readUInt32LE(lengthAt) + FOOTER.length === tail.length)
      return tail.length - start;
  }
  return 0;
}
