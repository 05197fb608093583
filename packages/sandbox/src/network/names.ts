// The sandbox's name server. An allowed name gets a loopback address of its own, by which a connection is known.

const HEADER_BYTES = 12;
const TYPE_A = 1;
const NO_SUCH_NAME = 3;

/** The answer to a DNS query, or `undefined` for bytes that are none. */
export function answerQuery(
  query: Buffer,
  addressOf: (name: string) => string | undefined,
): Buffer | undefined {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = query[at]; length; length = query[at]) {
    if (length > 63) return undefined;
    labels.push(query.toString("latin1", at + 1, at + 1 + length));
    at += 1 + length;
  }
  const end = at + 5;
  if (end > query.length) return undefined;
  const address = addressOf(labels.join(".").toLowerCase());
  const hasRecord = address !== undefined && query.readUInt16BE(at + 1) === TYPE_A;
  const header = [0x85, 0x80 | (address ? 0 : NO_SUCH_NAME), 0, 1, 0, hasRecord ? 1 : 0, 0, 0, 0, 0];
  // The question's name, type A, class IN, a minute to live, and four bytes.
  const record = hasRecord
    ? [0xc0, HEADER_BYTES, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...address.split(".").map(Number)]
    : [];
  return Buffer.concat([
    query.subarray(0, 2),
    Buffer.from(header),
    query.subarray(HEADER_BYTES, end),
    Buffer.from(record),
  ]);
}
