import { t } from "@vscode/l10n";
import { CHINA_BASE_URL, INTERNATIONAL_BASE_URL, hostOf } from "./endpoints";
import { isRecord, tryParse } from "./json";
import { MODELS } from "./models";
import { explainRefusal } from "./refusals";
import { excerpt } from "./text";

/** Why a request gave no usable reply, in words that a user can act on. */
export interface Failure {
  kind: "request" | "key" | "permission" | "model" | "rate-limit" | "quota" | "server" | "connection" | "reply";
  cause: string;
  nextStep: string;
  /** The server's or the system's own words. */
  detail?: string;
  status?: number;
  /** The lint rule that explains a 400. */
  rule?: string;
  retryable: boolean;
  retryAfterSeconds?: number;
}

export interface ErrorResponse {
  status: number;
  body: string;
  retryAfter?: string;
  baseUrl: string;
}

const RETRYABLE_STATUS = [408, 409, 500, 502, 503, 504, 529];
const STATUS_BY_TYPE: [RegExp, number][] = [
  [/content_filter|invalid_request/, 400],
  [/authentication|api_key/, 401],
  [/permission/, 403],
  [/not_found/, 404],
  [/rate_limit/, 429],
];

export function explainErrorResponse({ status, body, retryAfter, baseUrl }: ErrorResponse): Failure {
  const { type, message } = readErrorBody(body);
  const waits = [retryAfter, /try again after (\d+) seconds/.exec(message)?.[1]].map(Number).filter(Number.isFinite);
  return {
    retryable: false,
    ...explain(status, type, message, baseUrl),
    status,
    ...(message && { detail: excerpt(message, 600) }),
    ...(waits.length > 0 && { retryAfterSeconds: Math.max(...waits) }),
  };
}

/** An error inside a stream has no status of its own, so its type stands in for one. */
export function explainStreamError(error: unknown, baseUrl: string): Failure {
  const body = JSON.stringify({ error });
  const { type } = readErrorBody(body);
  const [, status = 500] = STATUS_BY_TYPE.find(([pattern]) => pattern.test(type)) ?? [];
  return { ...explainErrorResponse({ status, body, baseUrl }), status: undefined };
}

export function explainConnectionError(detail: string, baseUrl: string): Failure {
  return {
    kind: "connection",
    cause: t("Could not reach {0}.", hostOf(baseUrl) ?? baseUrl),
    nextStep: t("Check the base URL, your network and your proxy settings."),
    detail,
    retryable: false,
  };
}

function readErrorBody(body: string): { type: string; message: string } {
  const parsed = tryParse(body);
  // A gateway answers with an HTML page, which says no more than its status does.
  if (!isRecord(parsed)) return { type: "", message: body.trimStart().startsWith("<") ? "" : body.trim() };
  const error = isRecord(parsed.error) ? parsed.error : parsed;
  const message = [error.message, parsed.error, parsed.detail].find((value) => typeof value === "string") ?? body;
  return { type: typeof error.type === "string" ? error.type : "", message: withoutAccountIds(message) };
}

/** Moonshot's 429 messages name the organisation and the key, which do not belong in a screenshot. */
function withoutAccountIds(message: string): string {
  return message.replace(/\b(org|ak|proj|sk)-[\w*]{8,}/g, "$1-…");
}

type Explanation = Pick<Failure, "kind" | "cause" | "nextStep" | "rule"> & { retryable?: boolean };

function explain(status: number, type: string, message: string, baseUrl: string): Explanation {
  if (type === "exceeded_current_quota_error" || status === 402) {
    return {
      kind: "quota",
      cause: t("The account's balance or quota is used up."),
      nextStep: t("Top up the account in the console, then try again."),
    };
  }
  if ((status === 403 || status === 429) && /TPD|usage limit/i.test(message)) {
    return {
      kind: "quota",
      cause: t("The account has reached its limit for this period."),
      nextStep: t("Wait for the limit to reset, or raise the account's tier."),
    };
  }
  if (status === 407) {
    return {
      kind: "connection",
      cause: t("The HTTP proxy asks for a user name and a password."),
      nextStep: t("Put them into the proxy's URL."),
    };
  }
  if (status === 400 || status === 413 || status === 422) return explainRefused(status, type, message);
  if (status === 401)
    return { kind: "key", cause: t("The server did not accept the API key."), nextStep: keyAdvice(baseUrl) };
  if (status === 403) {
    const nextStep = message.includes("Coding Agents")
      ? t("Kimi Code admits only certain clients. Use an Open Platform key and base URL.")
      : t("Check the account's permissions and its list of allowed IP addresses.");
    return { kind: "permission", cause: t("This account or client may not use the API."), nextStep };
  }
  if (status === 404) {
    return /model/i.test(message)
      ? {
          kind: "model",
          cause: t("The model does not exist, is retired, or is closed to this account."),
          nextStep: t("Use a current model, such as {0}.", MODELS[0].id),
        }
      : {
          kind: "request",
          cause: t("There is no Chat Completions API at {0}.", baseUrl),
          nextStep: t("Check the base URL. It usually ends in /v1."),
        };
  }
  if (status === 429 && type !== "engine_overloaded_error") {
    return {
      kind: "rate-limit",
      cause: t("The account's rate limit was reached."),
      nextStep: t("Wait, then try again. A new account gets 3 requests a minute."),
      retryable: true,
    };
  }
  if (status >= 300 && status < 400) {
    return {
      kind: "request",
      cause: t("The server answered with a redirect, which a key never follows."),
      nextStep: t("Set the base URL to the final address."),
    };
  }
  return {
    kind: "server",
    cause:
      status === 504 ? t("The gateway gave up waiting for the model.") : t("The server is overloaded or has failed."),
    nextStep: t("Try again in a moment."),
    retryable: status === 429 || RETRYABLE_STATUS.includes(status),
  };
}

function keyAdvice(baseUrl: string): string {
  const otherRegion = { [INTERNATIONAL_BASE_URL]: CHINA_BASE_URL, [CHINA_BASE_URL]: INTERNATIONAL_BASE_URL }[baseUrl];
  return otherRegion
    ? t("Enter the key again. If it comes from the other region's console, use {0}.", otherRegion)
    : t(
        "Enter a key that was issued for this endpoint. The regions api.moonshot.ai and api.moonshot.cn, and Kimi Code, each take only their own keys.",
      );
}

function explainRefused(status: number, type: string, message: string): Explanation {
  const known = explainRefusal(status === 413 ? "Input token length too long" : message);
  if (known) {
    const { cause, nextStep, rules } = known;
    return { kind: "request", cause, nextStep, ...(rules[0] && { rule: rules[0] }) };
  }
  const [cause, nextStep] =
    type === "content_filter"
      ? [t("Kimi's content filter refused the request or its reply."), t("Reword the conversation.")]
      : [t("The server refused the request."), t("Change what its message names, then run the session again.")];
  return { kind: "request", cause, nextStep };
}
