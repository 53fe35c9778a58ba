/** A fix is written whole or not at all. Any step can give it up. */

class Refusal extends Error {}

export function unlessRefused<T>(write: () => T): T | undefined {
  try {
    return write();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export function need<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new Refusal();
  return value;
}
