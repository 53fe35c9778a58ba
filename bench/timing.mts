export const median = (values) => quantile(values, 0.5);

function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
}

/**
 * Runs the contenders in turn, so that a busy machine slows them alike, and gives each one's median in milliseconds.
 * A contender that returns `{ milliseconds }` has timed itself. `slow` has the times that one run in ten exceeds.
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
  const at = (share) =>
    Object.fromEntries(Object.entries(times).map(([name, values]) => [name, quantile(values, share)]));
  return { ...at(0.5), slow: at(0.9) };
}

export const count = (number) => Math.round(number).toLocaleString("en");
export const megabytes = (bytes) => `${Number((bytes / 1e6).toPrecision(bytes < 1e8 ? 2 : 3))} MB`;
export const time = (ms) =>
  ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${Number(ms.toPrecision(ms < 100 ? 2 : 3))} ms`;
