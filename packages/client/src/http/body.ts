/** A body's text up to `maxBytes`. The rest is never read. */
export async function readUpTo(
  response: Response,
  maxBytes: number,
): Promise<{ text: string; isCut: boolean }> {
  const { headers, body } = response;
  if (Number(headers.get("content-length") ?? Infinity) <= maxBytes && !headers.has("content-encoding"))
    return { text: await response.text(), isCut: false };
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return {
    text: new TextDecoder().decode(Buffer.concat(chunks, Math.min(size, maxBytes))),
    isCut: size > maxBytes,
  };
}

/** The same response, with a body that has been read already. */
export function withBody(
  { status, statusText, headers }: Response,
  body: ConstructorParameters<typeof Response>[0],
): Response {
  return new Response(body || null, { status, statusText, headers });
}
