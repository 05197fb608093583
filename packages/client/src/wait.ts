/** Waits until `work` has settled, but no longer than `ms`. It never rejects. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await new Promise((resolve) => {
    work.then(resolve, resolve);
    if (Number.isFinite(ms)) timer = setTimeout(resolve, Math.max(ms, 0));
  });
  clearTimeout(timer);
}

/** Runs a few jobs at a time. A slow job gives up its place after `holdMs`, so it never blocks the rest. */
export function pacer(places: number, holdMs: number): (job: () => Promise<void>) => Promise<void> {
  const queue: (() => void)[] = [];
  let free = places;
  return async (job) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => queue.push(resolve));
    const running = job();
    await atMost(holdMs, running);
    const next = queue.shift();
    if (next) next();
    else free++;
    return running;
  };
}
