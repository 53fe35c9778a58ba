import { Unknown } from "../../src/lint/data";
import { accepts, ask, reports } from "./cases";

describe("invalid-thinking", () => {
  const code = (more) => ask({ model: "kimi-k2.7-code", ...more });
  const k2 = (more) => ask({ model: "kimi-k2.6", ...more });
  const [on, off] = [{ type: "enabled" }, { type: "disabled" }];

  reports("invalid-thinking", {
    "off where it is always on": [code({ thinking: off }), "error type", code()],
    "no effort there": [code({ reasoning_effort: "none" }), "error reasoning_effort", code()],
    "another keep": [code({ thinking: { ...on, keep: "last" } }), "error keep", code({ thinking: on })],
    "another type": [k2({ thinking: { type: "adaptive" } }), "error type", k2({ thinking: on })],
    "a boolean": [k2({ thinking: false }), "error thinking", k2({ thinking: off })],
    "an effort on K2": [k2({ reasoning_effort: "high" }), "warning reasoning_effort", k2()],
    "no effort on K2": [
      k2({ reasoning_effort: "none", temperature: 0.6 }),
      "warning reasoning_effort",
      k2({ thinking: off, temperature: 0.6 }),
    ],
    "a type on K3, once": [ask({ thinking: { ...on, keep: "all" } }), "warning type", ask()],
    "off on K3": [ask({ thinking: off, temperature: 0.6 }), "warning type", ask({ reasoning_effort: "low" })],
    "thinking.effort": [ask({ thinking: { effort: "high" } }), "warning effort", ask({ reasoning_effort: "high" })],
    "an unlisted effort": [
      ask({ reasoning_effort: "medium" }),
      "warning reasoning_effort",
      ask({ reasoning_effort: "high" }),
    ],
    "keep on K3": [ask({ thinking: { keep: "all" } }), "hint keep", ask()],
  });
  accepts({
    "K3's control": ask({ reasoning_effort: "max" }),
    "K2's control": k2({ thinking: { ...on, keep: null } }),
    "keep where it is the default": code({ thinking: { ...on, keep: "all" } }),
    "Kimi Code": ask({ model: "k3", thinking: on, reasoning_effort: "medium" }),
    "unknown values": code({ thinking: { type: new Unknown("mode") }, reasoning_effort: new Unknown("effort") }),
  });
});
