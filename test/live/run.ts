/** Sends each error rule's wrong and right example to the API, and lists where it disagrees. See docs/development.md. */

import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { INTERNATIONAL_BASE_URL, normalizeBaseUrl } from "../../src/api/endpoints";
import { explainErrorResponse } from "../../src/api/errors";
import { explainRefusal } from "../../src/api/refusals";
import { lintRequest } from "../../src/index";
import { RULES } from "../../src/lint/rules";
import { postChat } from "../../src/session/transport";
import { examplesOf } from "../support/rule-examples";

const MOST_ATTEMPTS = 5;
/** The verdict is in the status, so the reply can be short. */
const BUDGET = { max_completion_tokens: 16 };

/** Retries count against the rate limit, so they wait their turn too. */
function pacedSender(connection, perMinute) {
  let nextTurn = 0;
  return async (request) => {
    for (let attempt = 1; ; attempt++) {
      await sleep(Math.max(0, nextTurn - Date.now()));
      const body = JSON.stringify({ ...BUDGET, ...request });
      const response = await postChat(connection, body, new AbortController().signal);
      const answer = { status: response.statusCode, body: await readText(response), baseUrl: connection.baseUrl };
      nextTurn = Date.now() + 60_000 / perMinute;
      if (answer.status === 200) return undefined;
      const failure = explainErrorResponse({ ...answer, retryAfter: response.headers["retry-after"] });
      if (answer.status === 400 || failure.kind === "model") return failure.detail ?? failure.cause;
      if (!failure.retryable || attempt === MOST_ATTEMPTS) throw new Error(`${failure.cause} ${failure.nextStep}`);
      nextTurn = Math.max(nextTurn, Date.now() + 1000 * (failure.retryAfterSeconds ?? 0));
    }
  };
}

async function disagreements({ rule, wrong, right }, refusalOf) {
  const [wrongRefusal, rightRefusal] = [await refusalOf(wrong), await refusalOf(right)];
  const isExplained = wrongRefusal === undefined || explainRefusal(wrongRefusal)?.rules.includes(rule);
  return [
    wrongRefusal === undefined && "the wrong example was accepted",
    !isExplained && `the wrong example was refused in words that we do not tie to this rule: ${wrongRefusal}`,
    rightRefusal !== undefined && `the right example was refused: ${rightRefusal}`,
  ].filter(Boolean);
}

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      "base-url": { type: "string", default: INTERNATIONAL_BASE_URL },
      "per-minute": { type: "string", default: "3" },
    },
  });
  const apiKey = process.env.MOONSHOT_API_KEY;
  const perMinute = Number(values["per-minute"]);
  if (!apiKey) throw new Error("Set MOONSHOT_API_KEY. This test sends real requests, which cost a little.");
  if (!(perMinute > 0)) throw new Error("--per-minute takes a number above 0.");
  const all = RULES.map(({ id }) => examplesOf(id)).filter(({ wrong }) =>
    lintRequest(wrong).some(({ severity }) => severity === "error"),
  );
  const unknown = positionals.find((id) => !all.some(({ rule }) => rule === id));
  if (unknown) throw new Error(`${unknown} is no error rule about requests.`);
  const chosen = all.filter(({ rule }) => positionals.length === 0 || positionals.includes(rule));

  const baseUrl = normalizeBaseUrl(values["base-url"]);
  const refusalOf = pacedSender({ baseUrl, apiKey, simulated: false }, perMinute);
  console.log(
    `Sending ${2 * chosen.length} requests to ${baseUrl}, in about ${Math.ceil((2 * chosen.length) / perMinute)} min.`,
  );
  let disputed = 0;
  for (const examples of chosen) {
    const found = await disagreements(examples, refusalOf);
    disputed += Math.sign(found.length);
    console.log(
      `${found.length > 0 ? "DISAGREES" : "agrees   "} ${examples.rule}${found.map((line) => `\n  ${line}`).join("")}`,
    );
  }
  console.log(`The service disagrees on ${disputed} of ${chosen.length} rules.`);
  return Math.sign(disputed);
}

main().then(
  (code) => (process.exitCode = code),
  (error) => {
    console.error(error.message);
    process.exitCode = 2;
  },
);
