import { setTimeout as sleep } from "node:timers/promises";

/** Tries the check again until it stops throwing, and returns its result. */
export async function eventually(check, seconds = 20) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(25);
    }
  }
}
