import { Gap, UNKNOWN_KEYS, Unknown } from "../../src/lint/data";
import { asks, kimi, result, says, tool, user } from "../support/messages";
import { accepts, reports } from "./cases";

describe("empty-message", () => {
  const text = (value) => ({ type: "text", text: value });
  const two = kimi([user(), user()]);

  reports("empty-message", {
    "no messages": [kimi([]), "error messages"],
    "an empty string": [kimi([user(), says(""), user()]), "error 1.content", two],
    null: [kimi([{ role: "system", content: null }, user(), user()]), "error 0.content", two],
    "no parts": [kimi([user(), user([]), user()]), "error 1.content", two],
    "no content and no calls": [kimi([user(), asks(), user()]), "error 1.role", two],
    "a turn with only reasoning": [
      kimi([user(), says("", { reasoning_content: "Hm." }), user()]),
      "warning 1.content",
      two,
    ],
    "an empty part": [kimi([user([text(""), text("Hi")])]), "error 0.text", kimi([user([text("Hi")])])],
    "the only part": [kimi([user(), user([text("")]), user()]), "error 0.text", two],
    "an empty part beside calls": [
      kimi([user(), { ...asks("a"), content: [text("")] }, result("a")]),
      "error 0.text",
      kimi([user(), asks("a"), result("a")]),
    ],
    "a result without content": [
      kimi([user(), asks("a"), result("a", null)]),
      "error 2.content",
      kimi([user(), asks("a"), result("a", "TODO: the tool's result")]),
    ],
  });
  accepts({
    "a prefill": kimi([user(), says("", { partial: true })]),
    "a tool-call turn, and an empty result": kimi([user(), { ...asks("a"), content: "" }, result("a", "")]),
    "dynamic tools": kimi([{ role: "system", content: "", tools: [tool("search")] }, user()]),
    "unknown content": kimi([user(new Unknown("text")), { role: "user", [UNKNOWN_KEYS]: "...rest" }]),
    "a list that may have items": kimi([new Gap("...history")]),
    "an app's new chat": kimi([], { title: "Untitled" }),
  });
});
