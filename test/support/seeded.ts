import fc from "fast-check";

/** Set PROPERTY_SEED and PROPERTY_RUNS to search further than the quick default. */
export function seeded(property, runs = 300) {
  return fc.assert(property, {
    seed: Number(process.env.PROPERTY_SEED ?? 20270102),
    numRuns: Number(process.env.PROPERTY_RUNS ?? runs),
  });
}
