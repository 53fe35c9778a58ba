export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * Runs the contenders in turn, so that a busy machine slows them alike, and gives each one's median in milliseconds.
 * A contender that returns `{ milliseconds }` has timed itself.
 */
export async function inTurn(contenders, { runs, warmUps = 1 }) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let run = -warmUps; run < runs; run++) {
    for (const [name, work] of Object.entries(contenders)) {
      const start = performance.now();
      const result = await work();
      if (run >= 0) times[name].push(result?.milliseconds ?? performance.now() - start);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)]));
}

export const count = (number) => Math.round(number).toLocaleString("en");
export const megabytes = (bytes) => `${Number((bytes / 1e6).toPrecision(bytes < 1e8 ? 2 : 3))} MB`;
