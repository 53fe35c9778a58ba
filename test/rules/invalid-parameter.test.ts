import { Gap } from "../../src/lint/data";
import { asks, kimi, result, user } from "../support/messages";
import { accepts, ask, reports } from "./cases";

describe("invalid-parameter", () => {
  const answered = (content) => kimi([user(), asks("a"), result("a", content)]);
  const text = { type: "text", text: "Hi" };

  reports("invalid-parameter", {
    "a cache breakpoint on a message": [
      kimi([{ ...user(), prompt_cache_breakpoint: {} }]),
      "error 0.prompt_cache_breakpoint",
      ask(),
    ],
    "a wrong type beside another host's field": [ask({ top_k: 5, stream: "yes" }), "error stream"],
    "six stops": [ask({ stop: [..."abcdef"] }), "error stop"],
    "a stop of 33 bytes": [ask({ stop: ["a", "停".repeat(11)] }), "error stop.1"],
    logit_bias: [ask({ logit_bias: { 1: 5 } }), "error logit_bias", ask()],
    "top_logprobs alone": [ask({ top_logprobs: 3 }), "error top_logprobs", ask({ top_logprobs: 3, logprobs: true })],
    "too many top_logprobs": [ask({ top_logprobs: 21, logprobs: true }), "error top_logprobs"],
    "a budget over the maximum": [
      ask({ max_completion_tokens: 1048577 }),
      "error max_completion_tokens",
      ask({ max_completion_tokens: 1048576 }),
    ],
    "a boolean in quotes": [ask({ stream: "true" }), "error stream", ask({ stream: true })],
    "a temperature in quotes, once": [ask({ temperature: "0.3" }), "error temperature", ask()],
    "a fraction of a token": [ask({ max_completion_tokens: 99.5 }), "error max_completion_tokens"],
    "a result that is an object": [answered({ tide: 4 }), "error 2.content", answered('{"tide":4}')],
    "a part outside its array": [kimi([user(text)]), "error 0.content", kimi([user([text])])],
    "a message that is a string": [kimi([user(), "Hello."]), "error messages.1"],
    "a cache breakpoint": [
      kimi([user([{ ...text, prompt_cache_breakpoint: {} }])]),
      "error prompt_cache_breakpoint",
      kimi([user([text])]),
    ],
    "a cache's ttl": [ask({ prompt_cache_options: { mode: "implicit", ttl: "24h" } }), "error ttl"],
  });
  accepts({
    "a null among the stop sequences": ask({ stop: ["a", null] }),
    "a record with keys of its own": ask({
      id: 7,
      user: { name: "Ada" },
      prediction: "B",
      thinking: "Hm.",
      tools: ["search"],
    }),
    "the limits themselves": ask({
      stop: Array(5).fill("x".repeat(32)),
      top_logprobs: 0,
      max_completion_tokens: 1048576,
    }),
    nulls: ask({ stop: null, logit_bias: null, stream: null, tools: null }),
    "stops that may be none": ask({ stop: [..."abcde", new Gap("...more")] }),
    templates: ask({ stream: "{{stream}}", seed: "${SEED}" }),
    "a maximum that is not known": ask({ model: "kimi-k2.6", max_completion_tokens: 300000 }),
  });
});
