import { Unknown } from "../../src/lint/data";
import { asks, call, kimi, result, user } from "../support/messages";
import { accepts, reports } from "./cases";

describe("invalid-role", () => {
  const as = (role) => kimi([{ role, content: "Hello." }, user()]);
  const legacy = { role: "function", name: "search", content: "Found." };
  const answer = (id) => result(id, "Found.", { name: "search" });

  reports("invalid-role", {
    "a function result that no call precedes": [
      kimi([user(), { role: "function", name: "search", content: "Found." }]),
      "error 1.role",
      kimi([user(), { ...asks("call_1"), content: null }, result("call_1", "Found.", { name: "search" })]),
    ],
    "LangChain's role beside a Kimi model": [
      kimi([{ role: "human", content: "Hello." }]),
      "error 0.role",
      kimi([user()]),
    ],
    "function results of parallel calls": [
      kimi([user(), asks("a", "b"), ...["1", "2"].map((content) => ({ role: "function", name: "search", content }))]),
      ["error 2.role", "error 3.role"],
      kimi([user(), asks("a", "b"), result("a", "1", { name: "search" }), result("b", "2", { name: "search" })]),
    ],
    developer: [as("developer"), "error 0.role", as("system")],
    "a swap": [as("sytsem"), "error 0.role", as("system")],
    "a capital": [as("User"), "error 0.role", as("user")],
    "a word of its own, with no fix": [as("narrator"), "error 0.role", as("narrator")],
    "no role": [kimi([{ content: "Hello." }, user()]), "error 0.role"],
    "a mistyped result as that alone": [
      kimi([user(), asks("a"), { ...result("a"), role: "tools" }]),
      "error 2.role",
      kimi([user(), asks("a"), result("a")]),
    ],
    "function after tool calls as that alone": [
      kimi([user(), asks("a"), legacy]),
      "error 2.role",
      kimi([user(), asks("a"), answer("a")]),
    ],
    "function after a function_call": [
      kimi([user(), { role: "assistant", reasoning_content: "", function_call: call("a").function }, legacy]),
      "error 2.role",
      kimi([user(), asks("call_2"), answer("call_2")]),
    ],
  });
  accepts({
    "the cookbook's cache": as("cache"),
    "an unknown role": as(new Unknown("role")),
    "another host": { ...as("developer"), model: "moonshotai/kimi-k3" },
  });
});
