import { Gap, Unknown } from "../../src/lint/data";
import { kimi, tool, user } from "../support/messages";
import { accepts, ask, reports } from "./cases";

describe("invalid-tool-choice", () => {
  const choose = (choice, more = {}) => ask({ tools: [tool("search")], tool_choice: choice, ...more });
  const named = (name) => ({ type: "function", function: { name } });
  const k2 = { model: "kimi-k2.6" };
  const off = { ...k2, thinking: { type: "disabled" } };

  reports("invalid-tool-choice", {
    "a name while thinking": [choose(named("search")), "error tool_choice", choose("required")],
    "required on K2": [choose("required", k2), "error tool_choice", choose("auto", k2)],
    "an unknown word": [choose("any"), "error tool_choice", choose("required")],
    "another vendor's object": [choose({ type: "auto" }), "error tool_choice", choose("auto")],
    "a flat name": [choose({ type: "function", name: "search" }, off), "error tool_choice"],
    "no tools": [ask({ tool_choice: "required" }), "error tool_choice", ask()],
    "an empty list of tools": [choose("required", { tools: [] }), "error tool_choice"],
    "an undeclared name": [choose(named("open"), off), "error function.name"],
  });
  accepts({
    "an empty string": ask({ tool_choice: "" }),
    "auto without tools": ask({ tool_choice: "auto" }),
    "required with thinking off": choose("required", off),
    "a name with thinking off": choose(named("search"), off),
    "thinking that may be off": choose(named("search"), { thinking: new Unknown("thinking") }),
    "dynamic tools alone": kimi([{ role: "system", tools: [tool("search")] }, user()], { tool_choice: "required" }),
    "a history that may declare tools": kimi([new Gap("...history")], { tool_choice: "required" }),
    "a name that may be declared": choose(named("open"), { ...off, tools: [tool("search"), new Gap("...more")] }),
  });
});
