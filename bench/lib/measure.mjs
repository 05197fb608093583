export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/**
 * The median milliseconds of each of `{ name: async (round) => {} }`. They take turns, so that a
 * noisy moment slows all alike. Each should check its own answer.
 */
export async function timeSideBySide(contenders, { rounds = 15, warmUp = 2 } = {}) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) {
      const start = performance.now();
      await run(round);
      if (round >= warmUp) samples[name].push(performance.now() - start);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, median(times)]));
}

/** Prints rows of `{ column: value }` as a Markdown table. */
export function report(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const show = (value) =>
    typeof value === "number" ? Number(value.toPrecision(3)).toLocaleString("en") : (value ?? "");
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const body = rows.map((row) => line(columns.map((column) => show(row[column]))));
  console.log(["", title, "", line(columns), line(columns.map(() => "---")), ...body].join("\n"));
}
