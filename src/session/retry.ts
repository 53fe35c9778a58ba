/** Whether a failed request is sent again, and when. */
import type { IncomingHttpHeaders } from "node:http";
import type { Failure } from "../api/errors";

const FIRST_BACKOFF_SECONDS = 0.5;
const LONGEST_BACKOFF_SECONDS = 32;
const LONGEST_RETRY_AFTER_SECONDS = 120;
const ATTEMPTS = 4;
/** A new account's 3 requests a minute, retries included, take more than a minute to clear. */
const ATTEMPTS_WHEN_RATE_LIMITED = 10;

/** In milliseconds, or undefined to give up. Waiting out a rate limit uses up none of the attempts for other faults. */
export function retryDelay(failure: Failure, earlier: readonly Failure[]): number | undefined {
  const { retryable, retryAfterSeconds = 0 } = failure;
  const isLimit = ({ kind }: Failure) => kind === "rate-limit";
  const attempts = 1 + earlier.filter((other) => isLimit(other) === isLimit(failure)).length;
  const allowed = isLimit(failure) ? ATTEMPTS_WHEN_RATE_LIMITED : ATTEMPTS;
  if (!retryable || attempts >= allowed || retryAfterSeconds > LONGEST_RETRY_AFTER_SECONDS) return undefined;
  const backoff = Math.min(FIRST_BACKOFF_SECONDS * 2 ** (attempts - 1), LONGEST_BACKOFF_SECONDS);
  return Math.round(Math.max(retryAfterSeconds, backoff * (1 + Math.random() / 4)) * 1000);
}

/** In seconds. Kimi sends those, and a gateway may send a date. */
export function retryAfterOf({ "retry-after": value }: IncomingHttpHeaders): string | undefined {
  return value?.endsWith("GMT") ? String(Math.ceil((Date.parse(value) - Date.now()) / 1000)) : value;
}
