import { UNKNOWN_KEYS } from "../../src/lint/data";
import { accepts, ask, reports } from "./cases";

describe("fixed-sampling", () => {
  const off = { model: "kimi-k2.6", thinking: { type: "disabled" } };

  reports("fixed-sampling", {
    "each field": [
      ask({ temperature: 0, top_p: 1, n: 2, presence_penalty: 0.5, frequency_penalty: -1 }),
      ["temperature", "top_p", "n", "presence_penalty", "frequency_penalty"].map((key) => `error ${key}`),
      ask(),
    ],
    "0.6 while thinking": [ask({ temperature: 0.6 }), "error temperature"],
    "1 with thinking off": [ask({ ...off, temperature: 1 }), "error temperature", ask(off)],
    "a value that is wrong either way": [ask({ temperature: 0.3, [UNKNOWN_KEYS]: "...options" }), "error temperature"],
  });
  accepts({
    "the fixed values": ask({ temperature: 1, top_p: 0.95, n: 1, presence_penalty: 0, frequency_penalty: null }),
    "0.6 with thinking off": ask({ ...off, temperature: 0.6 }),
    "0.6 where thinking may be off": ask({ temperature: 0.6, [UNKNOWN_KEYS]: "...options" }),
    "a log of Python's arguments": ask({
      model: "kimi-k2.6",
      temperature: 0.6,
      extra_body: { thinking: off.thinking },
    }),
    "a model that the table lacks": ask({ model: "kimi-k9", temperature: 0 }),
    "another host's name": ask({ model: "moonshotai/kimi-k3", temperature: 0 }),
  });
  accepts({ "another host's URL": ask({ temperature: 0 }) }, { url: "https://openrouter.ai/api/v1" });
});
